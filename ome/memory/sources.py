"""Reading a path to import, with projects identified as recall will identify them."""

from collections.abc import Iterator

from ome.importers.finding import read_path
from ome.importers.records import Item
from ome.importers.scopes import Scopes
from ome.library.checkouts import Checkout
from ome.memory.core import Memory
from ome.memory.identity import register


def read_cards(memory: Memory, path: str) -> Iterator[Item]:
    def here() -> str | None:
        return memory.place.project or None

    def identify(checkout: Checkout) -> str:
        if checkout.git_dir == memory.place.git_dir:  # OME_PROJECT speaks only for this one
            return memory.place.projects[0]
        return register(memory, checkout).project

    return read_path(path, Scopes(memory.folder, here, identify))
