"""The operations behind every door, joining the library to its index."""
