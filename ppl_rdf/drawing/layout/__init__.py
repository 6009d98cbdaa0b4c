"""Layout: where each step, arc, lane and pool goes, for pictures and for written BPMN.

| Module | For |
|---|---|
| `placement` | A procedure in pixels. It calls the next three |
| `figures` | The size of each step |
| `grid` | The column and row of each step |
| `turns` | The bends of each arc |
| `pools` | Stacking pools, and routing messages between them |
| `geometry` | Points, boxes and measured text |
"""
