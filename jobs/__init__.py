"""One short module a step, showing its data flow."""
