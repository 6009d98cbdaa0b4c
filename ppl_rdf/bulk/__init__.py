"""Large libraries: the same work file by file, on every core or a cluster, in level memory."""
