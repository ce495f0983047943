"""The state and nodes of the retrieval ladder."""
