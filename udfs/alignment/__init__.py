"""Word alignment: two hidden Markov models, trained to agree."""
