"""What happened on this machine: cards handed to conversations, feedback and evidence."""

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
    3: """
    CREATE TABLE transcripts (path TEXT PRIMARY KEY, stamp TEXT, state TEXT) WITHOUT ROWID;
    CREATE TABLE turns (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, host TEXT, path TEXT,
        line INTEGER, session TEXT, time TEXT, folder TEXT, project TEXT, text TEXT, whole INTEGER,
        judged INTEGER DEFAULT 0, distilled INTEGER DEFAULT 0);
    CREATE TABLE citations (thread TEXT, turn INTEGER, PRIMARY KEY (thread, turn)) WITHOUT ROWID;
    CREATE TABLE model_calls (time REAL, provider TEXT, fault TEXT);
    CREATE TABLE questions (time REAL, project TEXT, matched INTEGER);
    CREATE TABLE feedback (card TEXT, verdict TEXT, project TEXT, terms TEXT, time REAL);
    CREATE INDEX feedback_by_card ON feedback (card);
    CREATE TABLE proposals (
        kind TEXT, card TEXT, other TEXT, reason TEXT, dismissed INTEGER DEFAULT 0,
        PRIMARY KEY (kind, card, other)) WITHOUT ROWID
    """,
}
PAUSE = "pause"
_NEWS = "news"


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

    def leave_news(self) -> None:
        """For a detached job, which has no one to tell."""
        self.mark_told(_NEWS)

    def take_news(self) -> bool:
        return bool(self.rows("DELETE FROM told WHERE subject = ? RETURNING 1", _NEWS))

    def count_prompt(self, project: str, matched: bool) -> None:
        self.rows("INSERT INTO questions VALUES (?, ?, ?)", time.time(), project, matched)

    def count_call(self, provider: str) -> int:
        sql = "INSERT INTO model_calls VALUES (?, ?, '') RETURNING rowid"
        return int(self.value(sql, time.time(), provider))

    def call_failed(self, call: int, fault: str) -> None:
        self.rows("UPDATE model_calls SET fault = ? WHERE rowid = ?", fault, call)

    def calls_today(self) -> int:
        """To a language model, in the last 24 hours."""
        sql = "SELECT count(*) FROM model_calls WHERE time > ?"
        return int(self.value(sql, time.time() - 24 * 3600))

    def last_call_fault(self) -> str:
        return self.value("SELECT fault FROM model_calls ORDER BY rowid DESC LIMIT 1") or ""
