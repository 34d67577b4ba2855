"""The order of statements within a thread. It comes from parents, never from clocks."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from ome.cards.statement import Statement


class Thread:
    """Holds untrusted statements too: a trusted one that follows them has seen their parents."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.by_id = {statement.id: statement for statement in statements}

    def before(self, statements: Iterable[Statement]) -> set[str]:
        """The ids that any of `statements` follows, directly or not."""
        seen: set[str] = set()
        unvisited = [parent for statement in statements for parent in statement.parents]
        while unvisited:
            if (parent := unvisited.pop()) not in seen and parent in self.by_id:
                seen.add(parent)
                unvisited += self.by_id[parent].parents
        return seen

    def standing(self, these: Iterable[Statement], over: Iterable[Statement]) -> list[Statement]:
        """Those of `these` that nothing in `over` follows."""
        followed = self.before(over)
        return [statement for statement in these if statement.id not in followed]

    def heads(self) -> list[str]:
        everything = self.by_id.values()
        return sorted(statement.id for statement in self.standing(everything, everything))

    def in_order(self) -> list[Statement]:
        graph = {name: sorted(self.by_id[name].parents) for name in sorted(self.by_id)}
        return [self.by_id[n] for n in TopologicalSorter(graph).static_order() if n in self.by_id]
