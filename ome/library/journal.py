"""What was handed to which conversation. It holds card ids, and prompts only by opt-in."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from ome.library.database import Database
from ome.library.home import Home

_VERSION = 1
_SCHEMA = """
CREATE TABLE deliveries (
    session TEXT, agent TEXT, card TEXT, occasion TEXT, time REAL, in_context INTEGER);
CREATE INDEX deliveries_by_session ON deliveries (session, agent);
CREATE TABLE prompts (session TEXT, time REAL, text TEXT)
"""
PAUSE = "pause"


class Conversation(NamedTuple):
    """One context window: a session's main agent, or one of its subagents."""

    session: str
    agent: str = ""


class Journal(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.journal, _SCHEMA, _VERSION, patience=3)

    def in_context(self, conversation: Conversation, occasion: str = "%") -> list[str]:
        """The cards that the model can still see, newest first."""
        rows = self.rows(
            "SELECT card FROM deliveries WHERE session = ? AND agent = ? AND in_context"
            " AND occasion LIKE ? ORDER BY rowid DESC",
            *conversation,
            occasion,
        )
        return [card for (card,) in rows]

    def record(self, conversation: Conversation, cards: Sequence[str], occasion: str) -> None:
        self.run_many(
            "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, 1)",
            [(*conversation, card, occasion, time.time()) for card in cards],
        )

    def context_was_dropped(self, conversation: Conversation) -> None:
        self.rows(
            "UPDATE deliveries SET in_context = 0 WHERE session = ? AND agent = ?", *conversation
        )

    def record_prompt(self, conversation: Conversation, text: str) -> None:
        from ome.privacy.credentials import redact  # compiling its rules is too slow for every hook

        row = conversation.session, time.time(), redact(text)
        self.rows("INSERT INTO prompts VALUES (?, ?, ?)", *row)

    def delivery_count(self, since: float) -> int:
        return int(self.value("SELECT count(*) FROM deliveries WHERE time >= ?", since))
