"""Registering memarch with another agent."""
