"""Choosing cards: the index, the encoder, ranking, guards and the injected block."""
