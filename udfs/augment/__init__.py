"""Key-word pairs (Tian et al.): mining them, and putting them in front of the sentences that use them."""
