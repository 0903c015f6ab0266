"""JSON and JSON Lines; and Parquet, where it holds the same records."""
