"""Card and statement formats, signatures and status. Pure: no I/O."""
