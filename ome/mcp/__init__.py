"""`ome mcp`: the door for agents. They may read what is vouched for, and only propose."""
