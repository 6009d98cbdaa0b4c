"""The HTTP server and its workers."""
