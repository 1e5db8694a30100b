"""Bilingual topics (Mimno et al. 2009), and context keywords (Habibi et al. 2017)."""
