"""The SPARK-L writer."""
