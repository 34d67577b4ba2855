"""The tools whose stores can be imported. The first to recognise a file reads it."""

from ome.importers import (
    claude_memory,
    cursor,
    instructions,
    komi,
    oh_my_experience,
    openreflex,
    tel,
)

TOOLS = (
    oh_my_experience.TOOL,
    komi.TOOL,
    tel.TOOL,
    openreflex.TOOL,
    instructions.CLAUDE_MD,
    instructions.AGENTS_MD,
    cursor.TOOL,
    claude_memory.TOOL,
)
