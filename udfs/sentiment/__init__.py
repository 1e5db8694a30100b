"""Sentiment factors: a lexicon, the chunks that it scores, and their labels."""
