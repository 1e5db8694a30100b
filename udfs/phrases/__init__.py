"""Phrase tables, as steps 4 to 7 of train-model.perl make them. f is the source, and e the target."""
