"""The state and nodes of the gate graph."""
