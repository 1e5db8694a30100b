"""What data looks like: tables, manifests, recipes, each step's options, and the errors."""
