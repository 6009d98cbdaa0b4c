"""The SPARK-L reader."""
