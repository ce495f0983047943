"""Everything that a caller can ask for, each defined once."""
