"""A folder for each graph: its state and its nodes."""
