"""Commands that print or run, and write no folder of their own."""
