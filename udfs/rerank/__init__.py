"""Choosing among the hypotheses of N-best lists."""
