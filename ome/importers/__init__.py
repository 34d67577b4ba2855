"""Reading cards from files: our own, and the stores of other tools. Nothing here writes."""
