"""Judgements on sentence pairs and documents."""
