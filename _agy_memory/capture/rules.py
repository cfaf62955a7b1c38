"""Store the user's explicit statements, each as their whole sentence, under the key that its subject has."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from .. import clock
from ..item import EXCERPT_INFIX, HISTORY, KNOWLEDGE, Detail, End, Item, Origin, Record, Source
from ..project import GLOBAL, are_apart
from ..store import conversations, index, markers, mentions, read, state, withdrawal, write
from ..store.database import Store
from ..store.gate import Writer
from ..text import compare, dates, sentences, statements, terms
from ..text.cues import VALUE_SORTS, is_about_this_machine, spellings_of
from ..text.statements import DONE, FACT, RULE, TAKING_BACK, TODO, VALUE, Statement
from ..text.words import content_terms, content_words, words_of

CANDIDATES = 30
KEY_WORDS = 3
LONGEST_ITEM = 600  # characters; a longer text is no single value, and one sentence must not replace it
TODO_IMPORTANCE = 0.7

_FRAMING = frozenset(content_terms(statements.FRAMING))
_SORTS = frozenset(content_terms(VALUE_SORTS))

Change = tuple[Record, Item | None]  # the fields to write, and the item that is there


def learn(store: Store, message: Item, said: list[Statement], origin: str) -> list[tuple[Item, str]]:
    """Store what a user's message stated. Return each item that it touched, with what happened to it."""
    learned = []
    for fields, old in _changes(store, message, said, origin):
        if old and "text" not in fields and fields.keys() <= {"id", "project"}:
            learned.append((write.confirm(store, old, message, _origin(message, origin)), write.UNCHANGED))
            continue
        item, outcome = write.put(store, fields, Writer(fields.get("origin", _origin(message, origin))))
        if old and old.is_rule and outcome == write.UPDATED:
            _withhold_origin(store, old, message.at)
        learned.append((item, outcome))
    return learned


def preview(store: Store, message: Item, said: list[Statement], origin: str) -> list[tuple[Item, str]]:
    """Return what `learn` would do, without a write."""
    learned = []
    for fields, old in _changes(store, message, said, origin):
        outcome = write.ADDED if not old else write.UPDATED if len(fields) > 2 else write.UNCHANGED
        learned.append(((old or Item()).but(**fields), outcome))
    return learned


def stated_in(message: Item, text: str) -> Record:
    """Return the fields of a text that was learned from a message."""
    details = {Detail.SAID_IN: message.id, Detail.CONVERSATIONS: conversations.hash_of(message), "day": ""}
    fields = {name: getattr(message, name) for name in ("source", "agent", "session", "branch", "at")}
    return fields | {"text": text, "details": details, "expires": None, "ended": "", "ended_at": None}


def todo_of(message: Item, key: str, text: str, day: str) -> Record:
    """Return the fields of a todo. Its key continues the message's, so that it is forgotten with that."""
    fields = {name: getattr(message, name) for name in ("project", "session", "agent", "at", "source")}
    fields |= {"kind": "event", "id": f"{message.id}{EXCERPT_INFIX}{key}", "category": "todo", "text": text}
    return fields | {"importance": TODO_IMPORTANCE, "details": {"day": day}}


def on_this_machine(store: Store, key: str, text: str) -> str:
    """Return a key that no other machine makes, if a text is only true of this one."""
    return f"{key}.{state.machine(store)[:4]}" if is_about_this_machine(text) else key


def is_forgotten(store: Store, fields: Record, message: Item) -> bool:
    """Tell whether the key or the value was forgotten since the message."""
    key = fields["id"], fields["project"]
    return markers.blocks_key(store, *key, message.at) or markers.blocks_text(store, fields.get("text", ""), message.at)


def _changes(store: Store, message: Item, said: list[Statement], origin: str) -> Iterator[Change]:
    for number, statement in enumerate(said):
        if statement.sort == TODO:
            fields = todo_of(message, f"todo{number or ''}", statement.text, _day_in(statement.text, message.at))
        elif statement.sort == DONE:
            fields = _closing_fields(store, statement, message)
        else:
            fields = _fact_fields(store, statement, message, origin)
        if fields and not is_forgotten(store, fields, message):
            yield fields, read.by_key(store, fields["id"], fields["project"])


def _closing_fields(store: Store, statement: Statement, message: Item) -> Record:
    """Return what closes the one open todo that has all the words of the statement."""
    terms, only = _subject(statement.content), read.Filter(message.project, category="todo", until=message.at)
    todos = [it for it in _items_with_terms(store, HISTORY, terms, only) if "resolution" not in it.details]
    if len(todos) != 1:
        return {}
    return {"id": todos[0].id, "project": todos[0].project, "details": {"resolution": statement.text}}


def _fact_fields(store: Store, statement: Statement, message: Item, origin: str) -> Record:
    """Return the fields of a fact or a rule. One that is stored already has only its key, and an idle sentence none."""
    held = _matching_fact(store, statement, message)
    is_current = held and not held.has_ended(message.at)
    if held and is_current and compare.says_the_same(statement.content, statements.without_request(held.text)):
        return {"id": held.id, "project": held.project}
    if statement.sort == TAKING_BACK and held:
        return {"id": held.id, "project": held.project, "ended": End.TAKEN_BACK, "ended_at": message.at}
    if statement.sort in (TAKING_BACK, VALUE) and not held:
        return {}
    is_rule = statement.sort == RULE
    is_global = statements.is_about_the_user(statement.content, reach=2) and (origin == Origin.USER or not is_rule)
    project = GLOBAL if is_global else message.project
    fields = stated_in(message, statement.text)
    fields |= {"kind": "fact", "origin": _origin(message, origin, is_rule=is_rule)}
    fields["expires"] = _end_of(statement.text, message.at, is_rule=is_rule)
    fields["details"][Detail.ASKED] = "yes" if statement.sort == FACT else ""
    fields["details"]["day"] = "" if is_rule else _day_in(statement.text, message.at)
    if held:  # a project's rule makes an exception to a global one under its key
        fields |= {"id": held.id, "project": project if is_rule and not held.project else held.project}
        fields["category"] = held.category
    else:
        fields |= {"id": _free_key(store, statement, message.project), "project": project}
        fields["category"] = "preference" if is_rule else "general"
        fields["details"][Detail.PACKAGE] = message.details.get(Detail.PACKAGE, "") if project else ""
    return fields | {"learned_in": "" if fields["project"] else message.project}


def _origin(message: Item, origin: str, *, is_rule: bool = False) -> str:
    """Return a statement's origin. Where a script may have prompted, a rule outside any project leads only there."""
    if message.source == Source.TRANSCRIPT:
        return Origin.INFERRED
    return origin if is_rule and not message.project else Origin.USER


def _matching_fact(store: Store, statement: Statement, message: Item) -> Item | None:
    """Return the one stored fact that a statement repeats, gives a new value, or takes back."""
    package, machine = str(message.details.get(Detail.PACKAGE, "")), state.machine(store)
    clauses = [statement.content, *(sentences.split(statement.content, (",",)) if statement.sort == VALUE else ())]
    for clause in dict.fromkeys(clauses):
        found = _items_with_terms(store, KNOWLEDGE, _subject(clause), read.Filter(message.project, kind="fact"))
        nearby = [item for item in found if not are_apart(str(item.details.get(Detail.PACKAGE, "")), package)]
        nearby = [item for item in nearby if item.details.get(Detail.MACHINE, machine) == machine]
        same = [item for item in nearby if compare.says_the_same(clause, statements.without_request(item.text))]
        changed = [item for item in nearby if _supersedes(statement.sort, clause, item, message.at)]
        if same or len(changed) == 1:
            return (same or changed)[0]
    return None


def _supersedes(sort: str, text: str, item: Item, at: float) -> bool:
    """Tell whether a text speaks of just what an item does, and says the opposite or gives all its values anew."""
    held = statements.without_request(item.text)
    if item.is_rule != (sort in (RULE, TAKING_BACK)) or len(held) > LONGEST_ITEM or compare.are_opposed(text, held):
        return False
    if (_end_of(text, at, is_rule=item.is_rule) is not None) > (item.expires is not None):
        return False  # an exception stands beside what holds otherwise
    ours, theirs = _values(text), _values(held)
    of_keys = [terms.key_terms(key) - _SORTS for key in (item.id.partition(".")[2], item.id)]
    is_same_subject = _subject(text) in (_subject(held), *of_keys)
    if sort == TAKING_BACK and "rule" in spellings_of(text):  # "forget the rule about tabs"
        return True
    if sort == TAKING_BACK and len(_subject(text)) + len(ours) < 2:
        return False  # "you can push now" is leave for this once
    if sort == TAKING_BACK or compare.is_negated(text) != compare.is_negated(held):
        is_opposite = (compare.is_negated(text) or "stop" in spellings_of(text)) != compare.is_negated(held)
        has_same_values = [it.text.lower() for it in ours] == [it.text.lower() for it in theirs]
        return sort != VALUE and is_opposite and has_same_values and _subject(text) == _subject(held)
    if sort == RULE and compare.is_negated(text) and any(value.sort in ("day", "date", "path") for value in ours):
        return False  # "never on Mondays" adds to "never on Fridays"
    renewed = [old for old in theirs if any(compare.are_akin(old.sort, new.sort) for new in ours)]
    named, on_file = (_SORTS.intersection(content_terms(each)) - {"server"} for each in (text, f"{held} {item.id}"))
    is_same_sort = not (named and on_file) or bool(named & on_file) or {it.sort for it in ours} == {"ip"}
    return is_same_subject and is_same_sort and bool(theirs) and renewed == theirs


def _items_with_terms(store: Store, layer: str, terms: frozenset[str], only: read.Filter) -> list[Item]:
    """Return the newest items that hold all the terms."""
    if not terms or len(terms) > CANDIDATES:
        return []
    # An import may just have written them.
    store.finish_deferred() if layer == HISTORY else index.flush_knowledge(store)
    return read.by_rows(store, index.newest_holders(store, layer, [[term] for term in terms], only, CANDIDATES))


def _subject(text: str) -> frozenset[str]:
    """Return the terms of what a text is about: all but its values and its framing."""
    terms = frozenset(content_terms(_without_values(text))) - _FRAMING
    return terms - _SORTS or terms


def _values(text: str) -> list[compare.TypedValue]:
    """Return the values that a text gives. In "node7 is at 10.0.0.7", the first is only a name."""
    found = compare.values_in(text)
    named = len(mentions.subject_of(text)) or (found[0].end if found[1:] and found[0].sort in ("code", "number") else 0)
    return [value for value in found if value.end > named]


def _without_values(text: str) -> str:
    for value in reversed(_values(text)):
        text = text[: value.start] + text[value.end :]
    return text


def _day_in(text: str, at: float) -> str:
    """Return the date that a text means by "tomorrow" or the like; empty if it names none."""
    days = dates.days_ahead(spellings_of(text), at)
    return "" if days is None else clock.local_day(clock.end_of_day(at, days) - 1)


def _end_of(text: str, at: float, *, is_rule: bool) -> float | None:
    """Return when a statement stops holding. In "my passport is valid until May", the date is the value itself."""
    has_a_value = any(value.sort not in ("date", "day", "duration") for value in _values(text))
    return dates.limit_in(words_of(text), at) if is_rule or has_a_value else None


def _free_key(store: Store, statement: Statement, project: str) -> str:
    """Return a key such as `locker.number` or `preference.deploy`. A value stays out of it, as it may change."""
    words = content_words(mentions.subject_of(statement.content) or _without_values(statement.content))
    named = [word.spelling[:30] for word in words if word.term.isalnum() and word.term not in _FRAMING]
    sorts = [value.sort for value in _values(statement.content) if value.sort in ("ip", "port", "url", "version")]
    parts = [*["preference"] * (statement.sort == RULE), *(named[:KEY_WORDS] or ["note"]), *sorts[:1]]
    stem = on_this_machine(store, ".".join(dict.fromkeys(parts)), statement.text)
    numbered = (stem if number == 1 else f"{stem}.{number}" for number in count(1))
    return next(key for key in numbered if not read.find(store, key, project))


def _withhold_origin(store: Store, rule: Item, at: float) -> None:
    """Keep a rule that has changed from coming back as the message that said it, and little else."""
    for message in read.source_messages(store, rule):
        if len(message.text) <= 3 * len(rule.text):
            withdrawal.end(store, conversations.whole_turns(store, [message]), End.WITHHELD, at)
