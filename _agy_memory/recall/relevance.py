"""The one judgement of what is worth the agent's attention, and of why anything else is left out."""

from __future__ import annotations

from itertools import zip_longest
from math import ceil, log2, sqrt

from ..clock import DAY
from ..item import HISTORY, PACKAGE, REPLY, SAID_IN, Item
from ..project import are_apart, package_in
from ..store import conversations, index, read
from ..store.database import Store
from ..store.read import Filter
from ..text import cues, identifiers, sentences
from ..text.terms import SECTION
from ..text.words import content_terms
from . import weights
from .candidates import best_first, is_exact
from .hit import Exchange, Hit
from .prompt import Clause, Concept, Prompt
from .query import Query
from .weights import Bar

NEAR_MISSES = 5

SAME_TURN = 5.0  # seconds: the turn that changed a value often names the old one too
MOST_TERMS = 2_000
MOST_ECHOES = 50  # the best hits, each of which is compared with the better ones
NEAR = 12  # words between a former value and its subject; a long reply has any two words somewhere


class Selection:
    """`shown` stands in the order in which it is to be read. Each of `near_misses` says why it is `left_out`."""

    def __init__(self, shown: list[Hit], near_misses: list[Hit]) -> None:
        self.shown, self.near_misses = shown, near_misses


def select(store: Store, query: Query, ranked: list[Hit], only: Filter) -> Selection:
    """What an agent is given unasked. Knowledge and exchanges each have their own places: neither crowds out."""
    nearby = _without_other_packages(ranked, package_in(only.seen_from))
    exchanges = [hit for hit in nearby if isinstance(hit, Exchange)]
    knowledge = [hit for hit in nearby if not isinstance(hit, Exchange)]
    known = _choose_knowledge(query, [hit for hit in knowledge if not hit.item.is_note or hit.item.is_rule])
    past = _History(store, query, only, known, exchanges)
    known += past.choose_notes([hit for hit in knowledge if hit.item.is_note and hit not in known])
    told = past.choose(exchanges) if exchanges else []
    past.mark_best([hit for hit in known + told if hit.item.is_note or (isinstance(hit, Exchange) and not hit.rule)])
    newer = [hit for hit in told if "newer" in hit.signals and any(_updates(hit, fact) for fact in known)]
    shown = newer + known + [hit for hit in told if hit not in newer]
    return Selection(shown, [hit for hit in ranked if hit.left_out][:NEAR_MISSES])


def sift(query: Query, ranked: list[Hit], bar: Bar, limit: int) -> list[Hit]:
    """What is returned to one who asks: the first hits that reach the bar, without twins and repetitions."""
    kept: list[Hit] = []
    for hit in ranked:
        if len(kept) == limit:
            break
        hit.left_out = (
            _holds_twin(hit, query.prompt)
            or (_too_weak(hit, query, bar.relevance) if bar.relevance else "")
            or _far_behind(hit, kept, bar)
            or _repeats(hit, kept)
        )
        kept += [] if hit.left_out else [hit]
    return kept


def echoes(ranked: list[Hit]) -> list[Hit]:
    """The messages that nearly repeat a better one. They may still differ in what matters, so they are not left out."""
    from ..text import compare

    def are_near(one: Hit, other: Hit) -> bool:
        is_close = len(one.wording & other.wording) >= compare.SIMILAR * len(one.wording)  # which spares most the gist
        return is_close and compare.are_near(*(compare.gist(hit.text[: compare.LONGEST]) for hit in (one, other)))

    messages = [hit for hit in ranked[:MOST_ECHOES] if hit.kind == "message"]
    return [hit for at, hit in enumerate(messages) if any(are_near(hit, better) for better in messages[:at])]


def told_once(store: Store, selection: Selection, only: Filter) -> Selection:
    """The selection without the exchanges that now stand as another one's correction, or whose correction is stale."""
    ends = {hit: hit.correction if isinstance(hit, Exchange) and hit.correction else hit for hit in selection.shown}
    for hit, end in ends.items():
        if end is not hit and not hit.left_out:
            hit.left_out = _gives_former_value(store, end, only)
            for other in [] if hit.left_out else [each for each in ends if ends[each].item.n == end.item.n]:
                other.left_out = other.left_out or f"is told with {hit.id}" * (other is not hit)
    gone = [hit for hit in selection.shown if hit.left_out]
    return Selection([hit for hit in selection.shown if not hit.left_out], gone + selection.near_misses)


class _History:
    """Decides on the notes and exchanges for one prompt, beside the knowledge that is shown."""

    def __init__(self, store: Store, query: Query, only: Filter, known: list[Hit], exchanges: list[Exchange]) -> None:
        self._store, self._query, self._only, self._known = store, query, only, known
        self._prompt = query.prompt
        self._worth = sum(concept.worth for concept in query.concepts if concept.in_history) or 1
        self._need = self._need_of([hit for hit in exchanges if not hit.rule])

    def choose_notes(self, found: list[Hit]) -> list[Hit]:
        """Return the best notes. A note about code is full of identifiers, so holding one does not make it the best."""
        for hit in found:
            hit.signals.pop("identifier", None)
        bar, shown = self._need.notes, list[Hit]()
        for hit in best_first(found):
            hit.left_out = (
                self._is_no_past(hit)
                or self._too_weak(hit, bar)
                or ("better ones are shown" * (len(shown) >= bar.most))
                or _far_behind(hit, shown, bar)
                or _holds_twin(hit, self._prompt)
                or _repeats(hit, self._known + shown)
            )
            shown += [] if hit.left_out else [hit]
        return shown

    def mark_best(self, shown: list[Hit]) -> None:
        """Have the best note told to its conversation's end, if it fits well enough, and so the best exchange."""
        notes = best_first([hit for hit in shown if hit.item.is_note])[:1]
        exchanges = best_first([hit for hit in shown if not hit.item.is_note])[: not notes or self._prompt.asks]
        for hit in {hit.item.session: hit for hit in exchanges + notes}.values():
            hit.is_told_to_the_end = hit.score / sqrt(self._worth) >= self._need.end

    def choose(self, ranked: list[Exchange]) -> list[Hit]:
        rules = self._choose_rules([hit for hit in ranked if hit.rule])
        exchanges = [hit for hit in ranked if not hit.rule]
        bar = self._need.exchanges
        most = ceil(bar.most * weights.BESIDE_NOTES) if any(hit.item.is_note for hit in self._known) else bar.most
        shown: list[Hit] = []
        for hit in exchanges:
            hit.left_out = (
                self._is_no_past(hit)
                or self._too_weak(hit, bar)
                or ("better ones are shown" * (len(shown) >= most))
                or _far_behind(hit, shown, bar)
                or self._misleads(hit, shown)
            )
            shown += [] if hit.left_out else [hit]
        for older in [*self._known[:1], *shown[:1]] if bar.most else ():
            if newer := self._newest_on(older, exchanges, shown):
                newer.left_out, newer.signals["newer"] = "", 0.0
                shown = [newer, *(hit for hit in shown if hit is not newer)]
        for place, each in enumerate(exchanges := [hit for hit in shown if isinstance(hit, Exchange)]):
            each.room = self._need.room * (1 if place or most < bar.most else 2)
        told = {hit.item.n for hit in exchanges}
        return [*(rule for rule in rules if rule.item.n not in told), *shown]

    def _need_of(self, exchanges: list[Exchange]) -> weights.Need:
        """Return how much of the past the prompt calls for."""
        prompt = self._prompt
        if (prompt.is_chore and not prompt.periods) or self._is_habit(exchanges):
            return weights.ROUTINE
        chat = self._query.chat
        unheard = sum(
            each.worth for each in self._query.concepts if each.in_history and each.word.term not in chat.terms
        )
        is_new = chat.is_new or prompt.is_command or unheard >= weights.NEW_SUBJECT * max(self._worth, 2)
        if prompt.points_back:
            return weights.POINTS_BACK if is_new else weights.LOOKS_BACK
        if not is_new or all(clause.is_general for clause in prompt.clauses):
            return weights.UNDER_WAY
        return weights.NEW_QUESTION if prompt.asks and not prompt.is_long else weights.NEW_TASK

    def _is_habit(self, exchanges: list[Exchange]) -> bool:
        """Whether the user has typed just this on several of the last days, or in several conversations."""
        if cues.PAST.within(self._prompt.spellings) or len(exchanges) < weights.HABIT:
            return False
        typed, since = content_terms(self._prompt.text), self._prompt.now - weights.HABIT_DAYS * DAY
        earlier = [hit.item for hit in exchanges if hit.item.at > since and hit.first.body == typed]
        return len({(item.session, item.at // DAY) for item in earlier}) >= weights.HABIT

    def _choose_rules(self, rules: list[Exchange]) -> list[Hit]:
        shown: list[Hit] = []
        for rule in rules:
            rule.left_out = (
                self._is_no_past(rule)
                or ("the task does not fall under it" * (not self._falls_under(rule)))
                or ("better rules are shown" * (len(shown) >= weights.MOST_RULES))
                or self._misleads(rule, shown)
            )
            shown += [] if rule.left_out else [rule]
        return shown

    def _falls_under(self, rule: Exchange) -> bool:
        """Whether the prompt has enough of the rule's words, and they are enough of the prompt."""
        matched = sum(concept.worth * min(held, 1) for concept, held in rule.held.items())
        fit = matched / sqrt(sqrt(self._worth * max(rule.length, 1)))
        return fit >= weights.LASTING_RULE if rule.is_lasting else len(rule.own) > 1 and fit >= weights.OTHER_RULE

    def _is_no_past(self, hit: Hit) -> str:
        if self._query.chat.has_in_context(hit.item):
            return "is from this conversation"
        if hit.item.is_routine:
            return "is one of an agent's routine steps"
        if hit.item.is_drawn and hit.item.category != "todo":
            return "only quotes a message"
        return ""

    def _too_weak(self, hit: Hit, bar: Bar) -> str:
        if not bar.most:
            return "the prompt is routine"
        relevance = hit.score / sqrt(self._worth)
        matched = sum(concept.worth for concept in hit.own)
        if len(hit.own) < 2 and not self._prompt.points_back and matched < min(self._worth, weights.RARE_WORD):
            return "shares only one word"
        return f"relevance {relevance:.2f} is below {bar.relevance:.2f}" if relevance < bar.relevance else ""

    def _misleads(self, hit: Exchange, shown: list[Hit]) -> str:
        """Whether it is false by now, or says nothing new."""
        if not hit.reply and (set(hit.body) <= self._prompt.concepts.keys() or self._only_asks(hit)):
            return "says nothing that the prompt does not"
        if hit.reply and self._only_asks(hit) and self._is_at_a_loss(hit.reply):
            return "has no answer"
        if hit.item.speaker == "assistant" and self._is_at_a_loss(hit):
            return "has no answer"
        return (
            _holds_twin(hit, self._prompt)
            or self._is_known(hit)
            or _repeats(hit, shown)
            or _gives_former_value(self._store, hit, self._only)
        )

    def _only_asks(self, hit: Exchange) -> bool:
        return len(hit.text) < 200 and all(map(sentences.is_question, sentences.split(hit.rule or hit.text)))

    def _is_at_a_loss(self, reply: Hit) -> bool:
        return cues.AT_A_LOSS.within(cues.spelt(reply.text[:200]))

    def _is_known(self, hit: Exchange) -> str:
        """Whether a memory that is shown says all that it has on the prompt."""
        for fact in self._known:
            is_source = str(fact.item.details.get(SAID_IN)).removesuffix(REPLY) == hit.id
            is_covered = hit.own.keys() <= fact.held.keys() and not _updates(hit, fact)
            is_mere_answer = not hit.reply or hit.reply.length <= fact.length or is_source
            if (is_source and (hit.rule or hit.length <= 3 * fact.length)) or (is_covered and is_mere_answer):
                return f"adds nothing to {fact.id}"
        return ""

    def _newest_on(self, older: Hit, exchanges: list[Exchange], shown: list[Hit]) -> Exchange | None:
        """The last exchange since then that speaks of all that makes the older hit relevant."""
        for hit in sorted(exchanges, key=lambda hit: (-hit.item.at, -hit.item.n)):
            if not _updates(hit, older) or conversations.is_read(self._store, hit.item):
                continue  # what a digest has read is in its notes
            if hit in shown or not (self._is_no_past(hit) or self._misleads(hit, shown)):
                return hit
        return None


def replaced_by(store: Store, message: Hit, only: read.Filter) -> str:
    """The key of an item whose former value the message or event gives; empty if there is none."""
    terms = list(dict.fromkeys(message.body))[:MOST_TERMS]
    former: dict[int, list[str]] = {}
    for n, term in index.replaced(store, terms):
        former.setdefault(n, []).append(term)
    kind = "fact" if message.kind == "event" else None  # what came of an earlier choice stays true
    for fact in read.numbered(store, list(former)[:MOST_TERMS], read.Filter(only.seen_from, kind=kind)):
        is_distinctive = any(len(term) > 4 and not term.isalpha() for term in former[fact.n])
        subject = set(content_terms(f"{fact.id.replace('.', ' ')} {fact.text} {fact.keywords}"))
        is_older = message.item.at <= fact.stated_at + SAME_TURN
        if is_distinctive or (is_older and _stand_together(message.body, set(former[fact.n]), subject)):
            return fact.id
    return ""


def if_current(store: Store, said: Item, text: str, only: Filter) -> str:
    """Return a text from the time of an item, unless it gives a value that was replaced since."""
    quoted = Hit(said, packed=f"{SECTION}{' '.join(content_terms(text))}{SECTION}")
    return "" if replaced_by(store, quoted, only) else text


def _without_other_packages(ranked: list[Hit], here: str) -> list[Hit]:
    """In a monorepo, what was said in another package yields to a hit of this one that has all its matches."""
    own = [hit for hit in ranked if here and hit.item.details.get(PACKAGE) == here]
    for hit in ranked if own else ():
        theirs = str(hit.item.details.get(PACKAGE, ""))
        if are_apart(theirs, here) and any(hit.own.keys() <= fact.own.keys() for fact in own):
            hit.left_out = f"is about {theirs}/"
    return [hit for hit in ranked if not hit.left_out]


def _choose_knowledge(query: Query, ranked: list[Hit]) -> list[Hit]:
    ranked = sorted(ranked, key=lambda hit: "identifier" not in hit.signals)
    for hit in ranked:
        hit.left_out = _holds_twin(hit, query.prompt)
    allowed = [hit for hit in ranked if not hit.left_out]
    shown: list[Hit] = []
    for hit in allowed:
        hit.left_out = _too_weak(hit, query, weights.THRESHOLD) or _adds_nothing(hit, shown, query)
        shown += [] if hit.left_out else [hit]
    # What the best hit is linked to is often the answer, though it matches no word.
    linked = [hit for hit in allowed if shown and hit.via and hit.via[0] is shown[0]][: weights.MOST_LINKED]
    shown = []
    for hit in allowed:
        is_asked_for = hit.via and hit.score > hit.via[0].score  # "what is hosted on the NAS?"
        if hit.item.is_placeholder and not is_asked_for:
            hit.left_out = "is only the end of a link"
        elif hit in linked or hit.is_paraphrase or not hit.left_out:
            hit.left_out = _repeats(hit, shown) or ("better ones are shown" * (len(shown) == weights.MOST_HITS))
            shown += [] if hit.left_out else [hit]
    return shown


def _updates(exchange: Hit, older: Hit) -> bool:
    """Whether an exchange is newer than a hit, and one of its statements has that hit's subject and something more."""
    is_exchange = isinstance(older, Exchange)
    is_newer = exchange.item.at > older.item.at if is_exchange else exchange.item.at > older.item.stated_at + SAME_TURN
    subject = {concept for concept in older.own if concept.in_history}
    if (
        not is_newer
        or not subject
        or not subject <= exchange.own.keys()
        or older.item.details.get(SAID_IN) == exchange.id
    ):
        return False
    if len(subject) < 2 and max(concept.worth for concept in subject) < weights.RARE_WORD:
        return False
    held = set(older.body)
    for sentence in (sentence for part in exchange.parts for sentence in sentences.split(part.text[:20_000])):
        terms = set(content_terms(sentence))
        has_subject = all(not terms.isdisjoint(concept.forms) for concept in subject)
        if has_subject and terms - held and not sentences.is_question(sentence):
            return True
    return False


def _gives_former_value(store: Store, hit: Hit, only: Filter) -> str:
    fact = replaced_by(store, hit, only)
    return fact and f"gives a former value of {fact}"


def _holds_twin(hit: Hit, prompt: Prompt) -> str:
    """Whether it lacks the identifiers that were asked for, and has one that could be taken for them."""
    if not prompt.identifiers or prompt.unfinished in hit.own or any(is_exact(hit, it) for it in prompt.identifiers):
        return ""
    labels, body, other = hit.packed.split(SECTION)
    # The numbers among the other forms are pieces of identifiers, not numbers that the item states.
    held = {term for term in f"{labels} {body}".split() if not term.isalpha()}
    held |= {term for term in other.split() if not term.isalnum()}
    for concept in prompt.identifiers:
        shape = concept.word.shape
        if shape == identifiers.NUMBER and hit.item.layer == HISTORY:
            continue  # a conversation is full of numbers
        # Earlier work on another file or version still helps, unless the prompt asks about this one.
        if (
            (isinstance(hit, Exchange) or hit.item.is_note)
            and shape not in (identifiers.IP, identifiers.MAC)
            and not _asks_about(concept, prompt)
        ):
            continue
        # A question about an address is not answered with any other. A paste bars only those that look like its own.
        is_twin = identifiers.look_alike if prompt.is_long else identifiers.are_twins
        for term in sorted(held):
            if is_twin(concept.word.term, term):
                return f"holds {term}, which is not what was asked for"
    return ""


def _asks_about(concept: Concept, prompt: Prompt) -> bool:
    return not prompt.is_long and any(clause.asks and concept in clause.concepts for clause in prompt.clauses)


def _too_weak(hit: Hit, query: Query, threshold: float) -> str:
    """Whether it covers too little of each clause of the prompt."""
    prompt = query.prompt
    if "identifier" in hit.signals or "referred to" in hit.signals or (prompt.is_long and _is_named(hit)):
        return ""
    relevance, bar = _best_clause(hit, hit.held, prompt, threshold)
    if hit.shares.get("conversation") or not query.subject.isdisjoint(hit.held):
        bar += weights.ON_TOPIC
    return f"relevance {relevance:.2f} is below {bar:.2f}" if relevance < bar else ""


def _is_named(hit: Hit) -> bool:
    """Whether a long prompt, all over, has a name and much else of a short item."""
    matched = [concept.worth * hit.held[concept] for concept in hit.own]
    return (
        hit.item.layer != HISTORY
        and sum(matched) >= weights.ALL_OVER * sqrt(hit.length)
        and max(matched, default=0) > 1.2
    )


def _best_clause(hit: Hit, held: dict[Concept, float], prompt: Prompt, threshold: float) -> tuple[float, float]:
    """The relevance of these words, and the bar, in the clause where they come closest to it or pass it furthest."""
    best = (0.0, threshold)
    for clause in prompt.clauses:
        stress = clause.concepts
        matched = [concept.worth * share * stress[concept] for concept, share in held.items() if concept in stress]
        if matched:
            second = sorted(matched)[-2] if len(matched) > 1 else 0
            relevance = (sum(matched) + weights.SECOND_WORD * second) / sqrt(clause.worth)
            bar = threshold + _demand(hit, held, clause, prompt)
            if relevance - bar > best[0] - best[1]:
                best = (relevance, bar)
    return best


def _demand(hit: Hit, held: dict[Concept, float], clause: Clause, prompt: Prompt) -> float:
    """By how much a clause raises or lowers the threshold for a hit."""
    chances = prompt.questions if clause.asks else len(prompt.clauses)
    demand = (
        weights.CHANCE * log2(chances) + weights.PERSONAL * clause.is_personal + weights.GENERAL * clause.is_general
    )
    matched = [concept for concept in held if concept in clause.concepts]
    if not clause.asks:
        return demand + weights.DORMANCY * hit.is_dormant
    if clause.is_personal:
        return demand + weights.WHOLE_QUESTION * (len(matched) == len(clause.concepts))
    return demand + weights.ONE_WORD * (len(matched) == 1 and clause.is_beside_the_point(matched[0]))


def _adds_nothing(hit: Hit, shown: list[Hit], query: Query) -> str:
    if not shown:
        return ""
    lacks_number = any(concept.word.term.isdecimal() and concept not in hit.own for concept in shown[0].own)
    if hit.score >= weights.RUNNER_UP * shown[0].score and not lacks_number:
        return ""
    if shown[0].via and shown[0].via[0] is hit:
        return ""  # it tells why the best hit is the answer
    novel = {concept: share for concept, share in hit.held.items() if all(concept not in other.held for other in shown)}
    relevance, bar = _best_clause(hit, novel, query.prompt, weights.THRESHOLD)
    if relevance >= bar or any(concept.is_identifier for concept in novel):
        return ""
    return f"adds nothing to {shown[0].id}"


def _far_behind(hit: Hit, shown: list[Hit], bar: Bar) -> str:
    return f"is far behind {shown[0].id}" if shown and hit.score < bar.of_best * shown[0].score else ""


def _repeats(hit: Hit, shown: list[Hit]) -> str:
    """Whether a better hit says the same. Only one with the same terms can."""
    for better in (each for each in shown[-50:] if each.wording == hit.wording):
        from ..text import compare

        pairs = zip_longest(hit.parts, better.parts)
        if hit.rule or better.rule:
            is_same = compare.says_the_same(hit.rule or hit.text, better.rule or better.text)
        else:
            is_same = all(one and other and compare.are_the_same(one.item, other.item) for one, other in pairs)
        if is_same:
            return f"says the same as {better.id}"
    return ""


def _stand_together(terms: list[str], values: set[str], subject: set[str]) -> bool:
    places = (at for at, term in enumerate(terms) if term in values)
    return any(not subject.isdisjoint(terms[max(at - NEAR, 0) : at + NEAR + 1]) for at in places)
