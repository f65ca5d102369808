"""The ways in: Busy38, Python, the command line, MCP and other agent frameworks."""
