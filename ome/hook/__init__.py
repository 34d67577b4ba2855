"""`ome hook`: the door that hosts call. Every import here is paid on each tool call."""
