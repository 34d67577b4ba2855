"""The coding agents that OME plugs into."""
