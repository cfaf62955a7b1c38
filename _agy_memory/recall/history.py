"""Find history: single messages and events for `search`, and whole exchanges, up to their ends, for a prompt."""

from __future__ import annotations

from ..clock import DAY
from ..item import HISTORY, Item
from ..store import conversations, index
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, cues, dates, sentences
from ..text.terms import RULE, STEP
from ..text.words import content_terms, plain_word, words_of
from . import relevance, weights
from .candidates import Effort, Matcher, gather, newest_hits, read_hits
from .hit import Exchange, Hit
from .prompt import Concept, Prompt, worth_of
from .query import Query

MENTIONED_WITHIN = 7 * DAY  # people speak of a thing in the days after it
FEW_WORDS = 5
MOST_PERIODS = 3
_FIRST_PERSON = (" i ", " i'", " i’", " my ", " we ", " our ", " ich ", " mein", " wir ", " unser")
_TIME_TERMS = frozenset(plain_word(word).term for word in dates.TIME_WORDS)


def find_messages(store: Store, query: Query, only: Filter, effort: Effort) -> list[Hit]:
    """Return the scored messages and events."""
    matcher = Matcher(query, HISTORY)
    hits = list(map(matcher.match, gather(store, matcher, only, effort)))
    hits += matcher.read(store, _dated(store, query.prompt, only, effort.items // 6) - _rows(hits), only)
    for hit in hits:
        if _is_from_the_days(hit.item, query.prompt):
            hit.signals["that day"] = weights.THAT_DAY
    hits += matcher.read(store, _neighbours(store, hits, effort.items // 6) - _rows(hits), only)
    _lend_words(hits)
    for hit in hits:
        hit.shares |= _message_shares(hit, query)
    return hits


def _dated(store: Store, prompt: Prompt, only: Filter, limit: int) -> set[int]:
    """Return the rows of what happened in the days that the prompt names, whatever its words."""
    periods = prompt.periods[:MOST_PERIODS]
    return {n for period in periods for n in index.history_between(store, period.start, period.end, only, limit)}


def _is_from_the_days(item: Item, prompt: Prompt, or_after: float = 0) -> bool:
    """Tell whether it is from a time that the prompt names, or from up to `or_after` seconds later."""
    return any(period.start <= item.at < period.end + or_after for period in prompt.periods)


def _named_shares(item: Item, query: Query) -> dict[str, float]:
    """Return what it gains if the prompt names who said it, or when."""
    shares = {}
    if query.speakers and not query.speakers.isdisjoint(content_terms(item.speaker)):
        shares["speaker"] = weights.SPEAKER
    if _is_from_the_days(item, query.prompt, MENTIONED_WITHIN):
        shares["date"] = weights.PERIOD
    return shares


def _rows(hits: list[Hit]) -> set[int]:
    return {hit.item.n for hit in hits}


def _neighbours(store: Store, hits: list[Hit], lenders: int) -> set[int]:
    """Return the rows of the messages around the best hits: an answer need not repeat its question."""
    best = sorted((hit for hit in hits if hit.item.position), key=lambda hit: -hit.signals["words"])[:lenders]
    return {n for hit in best for n in conversations.around(store, hit.item, max(weights.NEIGHBOUR))}


def _lend_words(hits: list[Hit]) -> None:
    """Score each message, word by word, by the best of its own match and a share of its neighbours'."""
    places = {(hit.item.session, hit.item.position): hit for hit in hits if hit.item.position}
    sessions: dict[str, dict[Concept, float]] = {}
    for (session, position), hit in places.items():
        best = dict(hit.own)
        for distance, share in weights.NEIGHBOUR.items():
            if (lender := places.get((session, position + distance))) and lender.own:
                if distance == -1 and "?" in lender.text:
                    share = weights.QUESTION
                share *= min(1.0, weights.LENDER_LENGTH / max(lender.length, 1)) ** 0.5
                _keep_best(best, lender.own, share)
        hit.signals["neighbours"] = sum(best.values()) - hit.signals["words"]
        _keep_best(sessions.setdefault(session, {}), hit.own, 1.0)
    totals = {session: sum(best.values()) for session, best in sessions.items()}
    for (session, _), hit in places.items():
        hit.signals["session"] = weights.SESSION * totals[session]


def _message_shares(hit: Hit, query: Query) -> dict[str, float]:
    """Return, by signal, the share of its score that a message or event gains or loses."""
    item = hit.item
    found = {"history": weights.HISTORY}
    if item.speaker == ("user" if query.prompt.asks_assistant else "assistant"):
        found["speaker"] = weights.ASSISTANT
    found |= _named_shares(item, query)
    if not _TIME_TERMS.isdisjoint(hit.terms):
        found["tells when"] = weights.SAYS_WHEN if query.prompt.asks_when else weights.NEWS
    if item.kind == "message":
        found["substance"] = _substance(hit)
    elif "resolution" in item.details:
        found["resolved"] = weights.RESOLVED
    return found


def _substance(hit: Hit) -> float:
    """Favour a message in which people speak of themselves, above all first thing, and not in a question."""
    start = f" {hit.text[:400].lower()}"
    return (
        weights.BREVITY * (hit.length < FEW_WORDS)
        + weights.FIRST_PERSON * min(sum(map(start.count, _FIRST_PERSON)) / 3, 1)
        + weights.OPENER * (hit.item.position == 1)
        + weights.ONLY_ASKS * (hit.text.endswith("?") and hit.item.speaker != "user")
    )


def _keep_best(best: dict[Concept, float], scores: dict[Concept, float], share: float) -> None:
    for concept, score in scores.items():
        if share * score > best.get(concept, 0):
            best[concept] = share * score


EFFORT = Effort(terms=16, entries=3_000, items=48, floor=0.4, without=STEP)
LATELY = 400  # messages that tell which conversations were the last
MOST_RULES = 24  # prompts with a rule that are read
MOST_FILES, MOST_EDITS = 3, 12  # that a prompt names, and the last edits of each
CORRECTED_WITHIN = 2  # turns after an exchange within which a correction belongs to it
SHORT_STATEMENT, FEW_HOLDERS = 12, 12  # terms; items that hold a word which names one thing
LONGEST_THREAD = 8  # turns that are followed
LONGEST_CORRECTION = 600  # characters of a prompt in which the words of a correction are looked for


def find_exchanges(store: Store, matcher: Matcher, only: Filter, at_least: float) -> list[Hit]:
    """Return the scored exchanges and events. Those whose words are worth less than `at_least` are not read."""
    query = matcher.query
    found = gather(store, matcher, only, EFFORT, at_least)
    if query.prompt.periods:
        new = _dated(store, query.prompt, only, EFFORT.items // 2) - _rows(found)
        found += read_hits(store, new, only)
    edits = _edits(store, matcher, only)
    exchanges = paired(store, found + read_hits(store, edits.keys() - _rows(found), only))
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
        exchange.shares = _exchange_shares(exchange, query) | {"recent": recent.get(exchange.item.session, 0)}
    return list(exchanges)


def paired(store: Store, hits: list[Hit]) -> list[Exchange]:
    """Return the exchange of each message, once. An event stands alone."""
    known = {hit.item.n: hit for hit in hits}
    partners = conversations.partners(store, list(known)) if hits else {}
    if unread := set(partners.values()) - known.keys():
        known |= {hit.item.n: hit for hit in read_hits(store, unread)}
    found: dict[int, Exchange] = {}
    for hit in hits:
        partner = known.get(partners.get(hit.item.n, 0))
        first, reply = (partner, hit) if partner and hit.item.speaker == "assistant" else (hit, partner)
        if reply and cues.is_host_notice(first.text):
            first, reply = reply, None
        if first.item.n not in found and not cues.is_host_notice(first.text):
            found[first.item.n] = Exchange(first, reply)
    return list(found.values())


def with_rules(store: Store, matcher: Matcher, only: Filter) -> list[Hit]:
    """Return what the user once said to do or avoid about the prompt's words: each such sentence, scored by itself."""
    if RULE not in matcher.query.counts or not matcher.values:
        return []
    terms = sorted(matcher.values, key=matcher.values.__getitem__, reverse=True)[: 2 * EFFORT.terms]
    found, starts = list[Hit](), [term[: max(3, len(term) - 1)] for term in terms]
    for message in newest_hits(store, [[RULE], terms], only, MOST_RULES):
        rules = []
        for sentence, is_lasting in advice.rules_in(message.text, about=starts).items():
            said = content_terms(sentence)
            rule = Exchange(Hit(message.item, len(said), f" | {' '.join(said)} | "))
            rule.rule, rule.is_lasting = sentence, is_lasting
            rules.append(matcher.match(rule, len(said) or 1))
        found += sorted(rules, key=lambda rule: -rule.score)[:1]
    return found


def correction_of(store: Store, exchange: Exchange) -> Exchange | None:
    """Return the last of the turns right after an exchange in which the user took back what it had said or done."""
    last = (exchange.reply or exchange.first).item
    if not last.position or exchange.item.speaker != "user" or exchange.rule:
        return None
    following = conversations.first_messages(store, last.session, 2 * LONGEST_THREAD, after=last.position)
    subject, correction, distance = set(exchange.body), None, 0
    for prompt in (message for message in following if message.speaker == "user"):
        distance += 1
        if distance > CORRECTED_WITHIN or prompt.at - last.at > DAY:
            break
        if _corrects(prompt, subject, is_next=distance == 1):
            correction, distance = prompt, 0
    return paired(store, read_hits(store, [correction.n]))[0] if correction else None


def follow_to_the_end(store: Store, hit: Hit, query: Query, only: Filter, shown: set[int]) -> None:
    """Give a hit its conversation's summary, or else the user's later words, whatever they are about."""
    summary = conversations.digest_of(store, hit.item.session).summary
    if summary or not hit.item.position:
        hit.summary = relevance.if_current(store, hit.item, summary, only)
        return
    following = conversations.first_messages(store, hit.item.session, 2 * LONGEST_THREAD, after=hit.item.position)
    prompts = [it for it in following if it.speaker == "user" and it.at - hit.item.at < DAY and it.n not in shown]
    hit.later = [it for it in read_hits(store, (it.n for it in prompts)) if _is_worth_adding(store, it, query, only)]
    hit.later.sort(key=lambda it: it.item.position)


def add_later_word(store: Store, hit: Hit, query: Query, only: Filter, shown: set[int]) -> None:
    """Give a short statement what the user last said of its rarest word, since that may have ended it."""
    terms = (statement := hit.first if isinstance(hit, Exchange) else hit).body
    if hit.later or hit.item.is_rule or len(terms) > SHORT_STATEMENT or hit.item.speaker not in ("", "user"):
        return
    counts = {term: sum(count) for term, count in index.counts(store, terms).items()}
    said = [word for word in words_of(hit.text) if counts.get(word.term, FEW_HOLDERS) < FEW_HOLDERS]
    rarest = max(said, key=lambda word: (worth_of(word, ""), len(word.term)), default=None)
    later = only.also(speaker="user", since=hit.item.stated_at + 1e-3, kind="message")
    for found in newest_hits(store, [[rarest.term]], later, 1) if rarest else ():
        is_news = found.item.n not in shown and not relevance.has_same_text(found, statement)
        if is_news and len(found.body) <= SHORT_STATEMENT and _is_worth_adding(store, found, query, only):
            hit.later.append(found)


def _is_worth_adding(store: Store, prompt: Hit, query: Query, only: Filter) -> bool:
    is_new = not query.chat.has_in_context(prompt.item) and _says_something(prompt.item)
    return is_new and not relevance.replaced_by(store, prompt, only)


def _says_something(prompt: Item) -> bool:
    """Tell whether a prompt may settle a matter: it is no paste, no mere question and no routine order."""
    if len(prompt.text) > LONGEST_CORRECTION or all(map(sentences.is_question, sentences.split(prompt.text))):
        return False
    return not Prompt(prompt.text, prompt.at).is_chore


def _edits(store: Store, matcher: Matcher, only: Filter) -> dict[int, str]:
    """Return, by the row of a prompt, the terms of the files that were edited for it and are named now."""
    names = [concept.word.term for concept in matcher.concepts if concept.is_identifier and "." in concept.word.term]
    found: dict[int, str] = {}
    for name in [name for name in names if name in matcher.values and name[-1].isalpha()][:MOST_FILES]:
        for hit in newest_hits(store, [[STEP], [name]], only, MOST_EDITS):
            if "files" in hit.item.details and (prompt := conversations.prompt_before(store, hit.item)):
                found[prompt.n] = f"{found.get(prompt.n, '')} {name}"
    return found


def _corrects(prompt: Item, subject: set[str], *, is_next: bool) -> bool:
    """Tell whether a prompt corrects an exchange: by a "no" right after it, or by speaking of the same things."""
    start = prompt.text[:LONGEST_CORRECTION]
    spellings, terms = cues.spellings_of(start), set(content_terms(start))
    objects = cues.opens_with_objection(spellings)
    if not objects and not cues.CORRECTING.within(spellings):
        return False
    if objects and any(len(term) > 2 and not term.isalpha() for term in terms & subject):
        return True
    shared = len(terms & subject)
    return (is_next and (objects or len(terms) <= 4)) or shared >= max(1, len(terms) // (4 if is_next else 2))


def _exchange_shares(exchange: Exchange, query: Query) -> dict[str, float]:
    item, prompt = exchange.item, query.prompt
    shares = {"fresh": weights.FRESH * 0.5 ** (max(prompt.now - item.at, 0) / DAY)}
    shares |= _named_shares(item, query)
    if exchange.reply and exchange.own and not prompt.asks_assistant:
        typed = set(exchange.first.terms)
        own_words = sum(score for concept, score in exchange.own.items() if not typed.isdisjoint(concept.forms))
        shares["user's words"] = weights.TYPED * own_words / exchange.signals["words"]
    return shares
