"""Learning from what the user typed: evidence, corrections, distilling and curating."""
