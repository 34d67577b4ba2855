"""Finding secrets, and keeping text inert. Pure: no I/O."""
