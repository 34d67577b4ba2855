"""Path patterns, read as .gitignore reads them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def path_matches(pattern: str, path: str) -> bool:
    """Without a slash a pattern matches at any depth, and a folder covers all that is in it."""
    anywhere = [] if "/" in pattern.rstrip("/") else ["**"]
    return _matches(anywhere + _parts(pattern), _parts(path))


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def _matches(pattern: Sequence[str], path: Sequence[str]) -> bool:
    reached = {0}  # how many parts of the path the pattern so far can have used up
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and name_matches(part, path[at])}
        if not reached:
            return False
    return True


def name_matches(pattern: str, name: str) -> bool:
    # Equality first, for names with brackets such as `[id]`. It also spares compiling a pattern.
    return name == pattern or (not set("*?[").isdisjoint(pattern) and fnmatchcase(name, pattern))
