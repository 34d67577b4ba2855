"""What was handed to which conversation. It holds card ids, and prompts only by opt-in."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from ome.library.database import Database
from ome.library.home import Home

# The journal cannot be rebuilt, so a change to it is one more step here.
_STEPS = {
    1: """
    CREATE TABLE deliveries (
        session TEXT, agent TEXT, card TEXT, occasion TEXT, time REAL, in_context INTEGER);
    CREATE INDEX deliveries_by_session ON deliveries (session, agent);
    CREATE TABLE prompts (session TEXT, time REAL, text TEXT)
    """,
    2: """
    CREATE TABLE suggestions (card TEXT PRIMARY KEY, time REAL) WITHOUT ROWID;
    CREATE TABLE told (subject TEXT PRIMARY KEY, time REAL) WITHOUT ROWID
    """,
}
PAUSE = "pause"


class Conversation(NamedTuple):
    """One context window: a session's main agent, or one of its subagents."""

    session: str
    agent: str = ""


class Journal(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.journal, _STEPS, patience=3)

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

    def deliveries_by_card(self) -> dict[str, int]:
        return dict(self.rows("SELECT card, count(*) FROM deliveries GROUP BY card"))

    def suggest(self, cards: Sequence[str]) -> None:
        """Put pool cards in the inbox."""
        rows = [(card, time.time()) for card in cards]
        self.run_many("INSERT OR IGNORE INTO suggestions VALUES (?, ?)", rows)

    def suggested(self, since: float = 0) -> list[str]:
        return [card for (card,) in self.rows("SELECT card FROM suggestions WHERE time > ?", since)]

    def last_told(self, subject: str) -> float:
        return float(self.value("SELECT time FROM told WHERE subject = ?", subject) or 0)

    def mark_told(self, subject: str) -> None:
        self.rows("REPLACE INTO told VALUES (?, ?)", subject, time.time())
