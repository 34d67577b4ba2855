"""The steps of fit_recall.py."""
