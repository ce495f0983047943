"""Recording conversations, and running them again."""
