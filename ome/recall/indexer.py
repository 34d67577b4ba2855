"""Bringing the index up to the library's head. Only verified files get in."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from ome.cards.card import Card
from ome.cards.files import Problem, Verified, card_path, missing_cards, verify_files
from ome.cards.statement import LIBRARY, Statement
from ome.cards.status import State, library_states
from ome.cards.trust import Trust, compute_trust
from ome.library.store import Store
from ome.recall.guards import guard_subjects
from ome.recall.index import AMONG, Entry, Index, listed
from ome.recall.scope import audiences
from ome.recall.terms import terms
from ome.recall.words import CardWords

_UNTRUSTED = State("untrusted")


def update_index(index: Index, store: Store, me: str, *, afresh: bool = False) -> None:
    """Reads only what was added, unless files changed or vanished. The caller holds the lock."""
    head, since = store.head(), index.fact("head")
    whole = afresh or not since or not store.has_commit(since) or index.fact("me") != me
    found, sound = _verified(store, None if whole else since, head)
    if not (whole or sound):
        whole, (found, _) = True, _verified(store, None, head)
    with index.transaction():
        if whole:
            _drop_all_but(index, found.cards)
        _insert(index, found)
        trust = indexed_trust(index, me)
        if whole or any(each.type in ("trust", "revoke") for each in found.statements):
            _restate(index, trust, None)
        else:
            _restate(index, trust, _cards_affected(index, found))
        index.rows("DELETE FROM aliases")
        aliases = filter(trust.counts, statements(index, "type = 'alias'"))
        pairs = [(each.fields["new"], each.fields["old"]) for each in aliases]
        index.run_many("INSERT INTO aliases VALUES (?, ?)", pairs)
        index.set_fact("head", head)
        index.set_fact("me", me)


def statements(index: Index, where: str = "1", *values: object) -> list[Statement]:
    rows = index.rows(f"SELECT id, fields FROM statements WHERE {where}", *values)
    return [Statement.of(statement_id, json.loads(fields)) for statement_id, fields in rows]


def indexed_trust(index: Index, me: str) -> Trust:
    return compute_trust(statements(index, "type IN ('trust', 'revoke')"), me)


def _verified(store: Store, since: str | None, head: str) -> tuple[Verified, bool]:
    changes = store.changes(since, head)
    found = verify_files(changes.files)
    found.problems += changes.unreadable
    return found, changes.only_additions and not found.problems


def _drop_all_but(index: Index, cards: Iterable[str]) -> None:
    """Cards that are still sound stay, because their vectors are slow to make again."""
    gone = index.entries(f"id NOT {AMONG}", listed(cards))
    _set_recallable(index, [entry for entry in gone if entry.recallable], False)
    numbers = listed(entry.number for entry in gone)
    for table, column in (("cards", "number"), ("vectors", "card"), ("whole_vectors", "card")):
        index.rows(f"DELETE FROM {table} WHERE {column} {AMONG}", numbers)
    for table in ("statements", "newer_cards", "problems"):
        index.rows(f"DELETE FROM {table}")


def _insert(index: Index, found: Verified) -> None:
    index.run_many(
        "INSERT OR IGNORE INTO statements VALUES (?, ?, ?, ?, ?)",
        [
            (each.id, each.type, each.thread, each.card, json.dumps(each.fields))
            for each in found.statements
            if each.store == LIBRARY
        ],
    )
    index.run_many("INSERT OR IGNORE INTO newer_cards VALUES (?)", zip(found.newer_cards))
    index.run_many("DELETE FROM problems WHERE path = ?", zip(map(card_path, found.cards)))
    _note_problems(index, found.problems)
    known = index.rows(f"SELECT id FROM cards WHERE id {AMONG}", listed(found.cards))
    for card_id in sorted(found.cards.keys() - {card_id for (card_id,) in known}):
        _insert_card(index, card_id, found.cards[card_id])


def _insert_card(index: Index, card_id: str, card: Card) -> None:
    words = CardWords.of(card)
    row = card_id, card.key, card.always, json.dumps(card), json.dumps(words)
    index.rows("INSERT INTO cards (id, key, always, content, words) VALUES (?, ?, ?, ?, ?)", *row)
    strong = [term for term, weight in words.weights.items() if weight > 1]
    plain = [term for term, weight in words.weights.items() if weight == 1]
    plain += [term for term in terms(card.key) if term not in words.weights]
    index.rows(
        "INSERT INTO terms (rowid, strong, plain) VALUES (last_insert_rowid(), ?, ?)",
        " ".join(strong),
        " ".join(plain),
    )


def _note_problems(index: Index, problems: Iterable[Problem]) -> None:
    index.run_many("INSERT OR IGNORE INTO problems VALUES (?, ?, ?)", problems)


def _cards_affected(index: Index, found: Verified) -> set[str]:
    arrived = {*found.cards, *found.newer_cards}
    rows = index.rows(
        f"SELECT card FROM statements WHERE thread != '' AND (thread {AMONG}"
        f" OR thread IN (SELECT thread FROM statements WHERE card {AMONG}))",
        listed(each.thread for each in found.statements),
        listed(arrived),
    )
    return arrived | {card for (card,) in rows if card}


def _restate(index: Index, trust: Trust, cards: set[str] | None) -> None:
    """Work out the state of these cards again, or of all."""
    if cards is None:
        relevant, entries = statements(index), index.entries()
    else:
        in_their_threads = f"thread IN (SELECT thread FROM statements WHERE card {AMONG})"
        relevant = statements(index, in_their_threads, listed(cards))
        entries = index.entries(f"id {AMONG}", listed(cards))
    newer = {card_id for (card_id,) in index.rows("SELECT id FROM newer_cards")}
    states = library_states(relevant, trust, newer)

    changed: dict[bool, list[Entry]] = {True: [], False: []}
    rows = []
    for entry in entries:
        state, card = states.get(entry.id, _UNTRUSTED), entry.card
        speaks = card.policy != "off" and card.kind != "task"
        recallable = state.status == "active" and not state.shadowed and speaks
        if recallable != entry.recallable:
            changed[recallable].append(entry)
        flags = state.latest, state.pinned, state.conflict, recallable
        rows.append((state.status, state.thread, *flags, entry.number))
    index.run_many(
        "UPDATE cards SET status = ?, thread = ?, latest = ?, pinned = ?, conflict = ?,"
        " recallable = ? WHERE number = ?",
        rows,
    )
    for recallable, some in changed.items():
        _set_recallable(index, some, recallable)

    absent = (states.keys() if cards is None else cards & states.keys()) - {e.id for e in entries}
    _note_problems(index, missing_cards(states, absent))


def _set_recallable(index: Index, entries: Sequence[Entry], recallable: bool) -> None:
    in_scope = [(e.number, name) for e in entries for name in audiences(e.card.scope)]
    guards = [(subject, e.number) for e in entries for subject in guard_subjects(e.card.guard)]
    if recallable:
        index.run_many("INSERT INTO audiences VALUES (?, ?)", in_scope)
        index.run_many("INSERT INTO guards VALUES (?, ?)", guards)
    else:
        index.run_many("DELETE FROM audiences WHERE card = ? AND name = ?", in_scope)
        index.run_many("DELETE FROM guards WHERE subject = ? AND card = ?", guards)
    stored = index.words(entry.number for entry in entries).values()
    counts = Counter(term for words in stored for term in CardWords(*words).weights)
    index.run_many(
        "INSERT INTO term_counts VALUES (?, ?)"
        " ON CONFLICT (term) DO UPDATE SET cards = cards + excluded.cards",
        [(term, count if recallable else -count) for term, count in counts.items()],
    )
