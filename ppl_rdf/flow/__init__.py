"""What a chart's shape tells with no search: control flow, links, data flow and blocks."""
