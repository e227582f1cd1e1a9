"""How an agent's tool is declared and called, the same way for REST and MCP."""
