"""The HTTP server that the gateway and the MCP server share."""
