"""OME, a memory for coding agents. The command line is the interface; these modules are not."""

__version__ = "0.1.0"
