"""Data only: starter pipelines, Spark defaults, word lists and the demo's sample."""
