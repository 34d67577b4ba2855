"""Watching the work in projects that asked for it: tasks, loops, known fixes and routes."""
