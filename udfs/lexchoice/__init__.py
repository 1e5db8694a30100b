"""Predicting a translation's words from the whole source sentence (Haffner et al.)."""
