"""From files to a catalog, and from a catalog to files."""
