"""Rendering: charts and call graphs as files.

| Module | For |
|---|---|
| `svg`, `dot` | A procedure's chart, in each format |
| `laid_out`, `drawn` | The parts of the SVG: in our layout, and in the author's |
| `steps` | A step's shape, in either |
| `call_graph` | A library's call graph, in both |
| `raster` | PNG from SVG |
| `svg_elements`, `symbols` | Text, boxes and arrows; the signs of BPMN's notation |
| `stubs` | The steps that no picture shows |
"""
