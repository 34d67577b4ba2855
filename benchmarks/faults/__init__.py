"""A seeded trial of the installed command under faults. See `__main__`."""
