"""Finds the earlier exchanges that a prompt is about: each a prompt with its reply, followed to its thread's end."""

from __future__ import annotations

from collections.abc import Iterable

from ..clock import DAY
from ..item import HISTORY, Item
from ..store import conversations, index
from ..store.database import Store
from ..store.read import ALL, Filter
from ..text import advice, cues, sentences
from ..text.terms import RULE, STEP
from ..text.words import content_terms, words_of
from . import messages, relevance, weights
from .candidates import Effort, Matcher, gather
from .hit import Exchange, Hit
from .prompt import Prompt, worth_of
from .query import Query

EFFORT = Effort(terms=16, entries=3_000, items=48, floor=0.4, without=STEP)
LATELY = 400  # messages that tell which conversations were the last
MOST_RULES = 24  # prompts with a rule that are read
MOST_FILES, MOST_EDITS = 3, 12  # that a prompt names, and the last edits of each
REACH = 2  # turns after an exchange within which a correction belongs to it
SHORT_STATEMENT, FEW_HOLDERS = 12, 12  # terms; items that hold a word which names one thing
LONGEST_THREAD = 8  # turns that are followed
LONGEST_CORRECTION = 600  # characters of a prompt in which the words of a correction are looked for


def find(store: Store, matcher: Matcher, only: Filter, at_least: float) -> list[Hit]:
    """The scored exchanges and events. Those whose words are worth less than `at_least` are not read."""
    query = matcher.query
    found = gather(store, matcher, only, EFFORT, at_least)
    if query.prompt.periods:
        new = messages.dated(store, query.prompt, only, EFFORT.items // 2) - {hit.item.n for hit in found}
        found += read(store, new, only)
    edits = _edits(store, matcher, only)
    exchanges = paired(store, found + read(store, edits.keys() - {hit.item.n for hit in found}, only))
    for exchange in exchanges:
        exchange.packed += edits.get(exchange.item.n, "")
        matcher.match(exchange, weights.USUAL_EXCHANGE)
    past = [hit for hit in exchanges if not query.chat.has_in_context(hit.item)]
    lately = conversations.last_spoken_in(store, only.seen_from, query.prompt.now, LATELY) if past else []
    recent = dict(zip((each for each in lately if each != query.chat.session), weights.RECENT, strict=False))
    threads: dict[str, list[float]] = {}
    for exchange in past:
        known = sum(score for concept, score in exchange.own.items() if concept.word.term in query.chat.terms)
        exchange.signals["in this conversation"] = (weights.IN_CONVERSATION - 1) * known
        threads.setdefault(exchange.item.session or exchange.id, []).append(exchange.score)
    for exchange in past:
        others = threads[exchange.item.session or exchange.id].copy()
        others.remove(exchange.score)
        exchange.signals["thread"] = weights.THREAD * min(max(others, default=0), exchange.score)
        exchange.shares = _shares(exchange, matcher) | {"recent": recent.get(exchange.item.session, 0)}
    return list(exchanges)


def read(store: Store, numbers: Iterable[int], only: Filter = ALL) -> list[Hit]:
    return [Hit(*row) for row in index.fetch(store, list(numbers), only)]


def paired(store: Store, hits: list[Hit]) -> list[Exchange]:
    """The exchange of each message, once. An event stands alone."""
    known = {hit.item.n: hit for hit in hits}
    partners = conversations.partners(store, list(known)) if hits else {}
    if unread := set(partners.values()) - known.keys():
        known |= {hit.item.n: hit for hit in read(store, unread)}
    found: dict[int, Exchange] = {}
    for hit in hits:
        partner = known.get(partners.get(hit.item.n, 0))
        first, reply = (partner, hit) if partner and hit.item.speaker == "assistant" else (hit, partner)
        if reply and cues.is_markup(first.text):
            first, reply = reply, None
        if first.item.n not in found and not cues.is_markup(first.text):
            found[first.item.n] = Exchange(first, reply)
    return list(found.values())


def with_rules(store: Store, matcher: Matcher, only: Filter) -> list[Hit]:
    """What the user once said to do or avoid about the prompt's words: each such sentence, scored by itself."""
    if RULE not in matcher.query.counts or not matcher.values:
        return []
    terms = sorted(matcher.values, key=matcher.values.__getitem__, reverse=True)[: 2 * EFFORT.terms]
    found, starts = list[Hit](), [term[: max(3, len(term) - 1)] for term in terms]
    for message in read(store, index.newest_holders(store, HISTORY, [[RULE], terms], only, MOST_RULES)):
        rules = []
        for sentence, is_lasting in advice.rules_in(message.text, about=starts).items():
            said = content_terms(sentence)
            rule = Exchange(Hit(message.item, len(said), f" | {' '.join(said)} | "))
            rule.rule, rule.is_lasting = sentence, is_lasting
            rules.append(matcher.match(rule, len(said) or 1))
        found += sorted(rules, key=lambda rule: -rule.score)[:1]
    return found


def correction_of(store: Store, exchange: Exchange) -> Exchange | None:
    """The last of the turns right after an exchange in which the user took back what it had said or done."""
    last = (exchange.reply or exchange.first).item
    if not last.position or exchange.item.speaker != "user" or exchange.rule:
        return None
    following = conversations.first_messages(store, last.session, 2 * LONGEST_THREAD, after=last.position)
    subject, correction, distance = set(exchange.body), None, 0
    for prompt in (message for message in following if message.speaker == "user"):
        distance += 1
        if distance > REACH or prompt.at - last.at > DAY:
            break
        if _corrects(prompt, subject, is_next=distance == 1):
            correction, distance = prompt, 0
    return paired(store, read(store, [correction.n]))[0] if correction else None


def follow_to_the_end(store: Store, hit: Hit, query: Query, only: Filter, shown: set[int]) -> None:
    """Give a hit its conversation's summary, or else the user's later words, whatever they are about."""
    summary = conversations.digest_of(store, hit.item.session).summary
    if summary or not hit.item.position:
        hit.summary = relevance.if_current(store, hit.item, summary, only)
        return
    following = conversations.first_messages(store, hit.item.session, 2 * LONGEST_THREAD, after=hit.item.position)
    prompts = [it for it in following if it.speaker == "user" and it.at - hit.item.at < DAY and it.n not in shown]
    hit.later = [it for it in read(store, (it.n for it in prompts)) if _is_still_to_tell(store, it, query, only)]
    hit.later.sort(key=lambda it: it.item.position)


def add_later_word(store: Store, hit: Hit, query: Query, only: Filter, shown: set[int]) -> None:
    """Give a short statement what the user last said of its rarest word, since that may have ended it."""
    terms = (hit.first if isinstance(hit, Exchange) else hit).body
    if hit.later or hit.item.is_rule or len(terms) > SHORT_STATEMENT or hit.item.speaker not in ("", "user"):
        return
    counts = {term: sum(count) for term, count in index.counts(store, terms).items()}
    said = [word for word in words_of(hit.text) if counts.get(word.term, FEW_HOLDERS) < FEW_HOLDERS]
    rarest = max(said, key=lambda word: (worth_of(word, ""), len(word.term)), default=None)
    later = only.also(speaker="user", since=hit.item.stated_at + 1e-3, kind="message")
    for found in read(store, index.newest_holders(store, HISTORY, [[rarest.term]], later, 1) if rarest else ()):
        is_news = found.item.n not in shown and cues.spelt(found.text) != cues.spelt(hit.text)
        if is_news and len(found.body) <= SHORT_STATEMENT and _is_still_to_tell(store, found, query, only):
            hit.later.append(found)


def _is_still_to_tell(store: Store, prompt: Hit, query: Query, only: Filter) -> bool:
    is_new = not query.chat.has_in_context(prompt.item) and _says_something(prompt.item)
    return is_new and not relevance.replaced_by(store, prompt, only)


def _says_something(prompt: Item) -> bool:
    """Tell whether a prompt may settle a matter: it is no paste, no mere question and no routine order."""
    if len(prompt.text) > LONGEST_CORRECTION or all(map(sentences.is_question, sentences.split(prompt.text))):
        return False
    return not Prompt(prompt.text, prompt.at).is_chore


def _edits(store: Store, matcher: Matcher, only: Filter) -> dict[int, str]:
    """By the row of a prompt, the terms of those files that were edited for it and are named now."""
    names = [concept.word.term for concept in matcher.concepts if concept.is_identifier and "." in concept.word.term]
    found: dict[int, str] = {}
    for name in [name for name in names if name in matcher.values and name[-1].isalpha()][:MOST_FILES]:
        for hit in read(store, index.newest_holders(store, HISTORY, [[STEP], [name]], only, MOST_EDITS)):
            if "files" in hit.item.details and (prompt := conversations.prompt_before(store, hit.item)):
                found[prompt.n] = f"{found.get(prompt.n, '')} {name}"
    return found


def _corrects(prompt: Item, subject: set[str], *, is_next: bool) -> bool:
    """A "no" answers the turn just before it. Any other correction must speak of the same things, or name a value."""
    start = prompt.text[:LONGEST_CORRECTION]
    spellings, terms = cues.spelt(start), set(content_terms(start))
    objects = cues.OBJECTING.opens(spellings) and not cues.CONTENT.opens(spellings)
    if not objects and not cues.CORRECTING.within(spellings):
        return False
    if objects and any(len(term) > 2 and not term.isalpha() for term in terms & subject):
        return True
    shared = len(terms & subject)
    return (is_next and (objects or len(terms) <= 4)) or shared >= max(1, len(terms) // (4 if is_next else 2))


def _shares(exchange: Exchange, matcher: Matcher) -> dict[str, float]:
    item, query = exchange.item, matcher.query
    prompt = query.prompt
    shares = {"fresh": weights.FRESH * 0.5 ** (max(prompt.now - item.at, 0) / DAY)}
    if messages.is_by_named_speaker(item, query):
        shares["speaker"] = weights.SPEAKER
    if messages.is_from_the_days(item, prompt, messages.TOLD_WITHIN):
        shares["date"] = weights.PERIOD
    if exchange.reply and exchange.own and not prompt.asks_assistant:
        typed = set(exchange.first.terms)
        own_words = sum(score for concept, score in exchange.own.items() if not typed.isdisjoint(concept.forms))
        shares["user's words"] = weights.TYPED * own_words / exchange.signals["words"]
    return shares
