"""Tokens, and the factors that need no sentiment."""
