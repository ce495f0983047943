"""What the agent can do besides remembering: files, commands, the web and outside MCP servers."""
