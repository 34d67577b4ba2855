"""Listing, searching and explaining."""

from typing import NamedTuple

from ome.cards.statement import Statement
from ome.cards.thread import Thread
from ome.memory.core import Memory
from ome.memory.recalling import meaning_of, place_of, score_cards
from ome.recall.index import Entry, pinned_then_newest
from ome.recall.indexer import indexed_trust, statements
from ome.recall.network import Features
from ome.recall.scope import why_not_here
from ome.recall.selection import Verdict, select
from ome.recall.terms import foreign_share, terms
from ome.recall.words import CardWords, Prompt, Rarity

_EXPLAINED = 50
_CLOSE_IN_MEANING = 0.4


class Step(NamedTuple):
    statement: Statement
    trusted: bool


class Explanation(NamedTuple):
    verdict: Verdict
    words: list[str]  # the prompt's own words that the card has too
    features: Features


def list_cards(memory: Memory, status: str, kind: str | None) -> list[Entry]:
    where = "status != 'erased' AND ? IN (status, 'all')"
    entries = [e for e in memory.index.entries(where, status) if kind in (None, e.card.kind)]
    return pinned_then_newest(entries)


def count_by_status(memory: Memory) -> dict[str, int]:
    counts = dict(memory.index.rows("SELECT status, count(*) FROM cards GROUP BY status"))
    return {"active": 0, "draft": 0, "archived": 0} | counts


def search(memory: Memory, text: str, limit: int) -> list[Entry]:
    """Cards of any status and project, best first."""
    index, prompt = memory.index, Prompt(text)
    found = index.by_numbers(index.matching(prompt.terms, 10 * limit))
    words = index.words(entry.number for entry in found)
    # Having more of the words beats BM25's order, and being in use breaks ties.
    found.sort(key=lambda e: (-len(prompt.terms & words[e.number][0].keys()), e.status != "active"))
    if not found and (literal := prompt.text.strip()):
        # It may be part of a word, one character, or a stop word.
        contain = "SELECT cards.number FROM cards, json_tree(content) WHERE type = 'text'"
        found = index.entries(f"number IN ({contain} AND instr(lower(atom), lower(?)))", literal)
    if prompt.terms and len(found) < limit and not foreign_share(text):
        found += [entry for entry in _close_in_meaning(memory, prompt, limit) if entry not in found]
    return [entry for entry in found if entry.status != "erased"][:limit]


def history(memory: Memory, entry: Entry) -> list[Step]:
    """Every statement of every thread that holds the card, oldest first."""
    index = memory.index
    trust = indexed_trust(index, index.fact("me") or "")
    threads = index.rows(
        "SELECT thread FROM statements WHERE card = ? AND thread != ''"
        " GROUP BY thread ORDER BY min(rowid)",
        entry.id,
    )
    return [
        Step(statement, trust.counts(statement))
        for (name,) in threads
        for statement in Thread(statements(index, "thread = ?", name)).in_order()
    ]


def explain(memory: Memory, text: str) -> list[Explanation]:
    """Why each card was or was not injected. A large library gives its closest cards."""
    index, prompt = memory.index, Prompt(text)
    scored = score_cards(memory, prompt)
    verdicts = select(prompt, scored, memory.settings).verdicts
    features = {each.entry.id: each.features for each in scored}
    others = index.by_numbers(index.matching(prompt.terms, _EXPLAINED))
    others += index.entries(f"number IN (SELECT number FROM cards WHERE latest LIMIT {_EXPLAINED})")
    place = place_of(memory, prompt)
    for entry in {
        e.id: e for e in others if e.id not in features and e.status != "erased"
    }.values():
        reason = _why_not_recallable(entry) or why_not_here(entry.card, place)
        verdicts.append(Verdict(entry, 0.0, False, reason or "it is not close to the prompt"))
    return [
        Explanation(
            verdict, _shared_words(prompt, verdict.entry), features.get(verdict.entry.id, {})
        )
        for verdict in verdicts[:_EXPLAINED]
    ]


def _why_not_recallable(entry: Entry) -> str:
    if entry.recallable:
        return ""
    if entry.status != "active":
        return f"its status is {entry.status}"
    if entry.card.policy == "off":
        return "its policy is off"
    return "it is a task" if entry.card.kind == "task" else "a conflicting revision is in use"


def _shared_words(prompt: Prompt, entry: Entry) -> list[str]:
    shared = prompt.terms & CardWords.of(entry.card).weights.keys()
    typed = {term: word for word in prompt.text.split() if word.isascii() for term in terms(word)}
    rarest = sorted(sorted(shared), key=Rarity({}, 0), reverse=True)
    return list(dict.fromkeys(typed.get(term, term).strip(".,;:!?") for term in rarest))[:8]


def _close_in_meaning(memory: Memory, prompt: Prompt, limit: int) -> list[Entry]:
    if not (memory.index.recallable_count() and (meaning := meaning_of(memory, prompt))):
        return []
    wholes = memory.index.rows("SELECT card, vector FROM whole_vectors")
    return memory.index.by_numbers(meaning.nearest(wholes, limit, at_least=_CLOSE_IN_MEANING))
