"""Rendering: charts and call graphs as files.

| Module | For |
|---|---|
| `svg`, `dot` | A procedure's chart, in each format |
| `call_graph` | A library's call graph, in both |
| `raster` | PNG from SVG |
| `svg_elements`, `symbols` | Text, boxes and arrows; the signs of BPMN's notation |
| `stubs` | The steps that no picture shows |
"""
