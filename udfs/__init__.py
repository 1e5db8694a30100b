"""Algorithms and file formats, as plain functions over Arrow and NumPy arrays, with no Spark."""
