"""The ways in: the command line, MCP and LangGraph Studio."""
