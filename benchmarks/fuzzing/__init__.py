"""Fuzzing the parsers that OME has of its own. See `__main__`."""
