"""Raw files decoded into scratch tables that any task can read by row number."""
