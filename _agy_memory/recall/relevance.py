"""Judge what is worth the agent's attention, and say why anything else is left out."""

from __future__ import annotations

from itertools import zip_longest
from math import ceil, log2, sqrt

from ..clock import DAY
from ..item import HISTORY, REPLY, Detail, Item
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
from .weights import Threshold

NEAR_MISSES = 5

SAME_TURN = 5.0  # seconds: the turn that changed a value often names the old one too
MOST_TERMS = 2_000
MOST_ECHOES = 50  # the best hits, each of which is compared with the better ones
NEAR = 12  # words between a former value and its subject; a long reply has any two words somewhere


class Selection:
    """Hold what is `shown`, in the order for reading, and the `near_misses`, which say why they are `left_out`."""

    def __init__(self, shown: list[Hit], near_misses: list[Hit]) -> None:
        self.shown, self.near_misses = shown, near_misses


def select(store: Store, query: Query, ranked: list[Hit], only: Filter) -> Selection:
    """Return what an agent is given unasked. Knowledge and exchanges each have places of their own."""
    nearby = _without_other_packages(ranked, package_in(only.seen_from))
    exchanges = [hit for hit in nearby if isinstance(hit, Exchange)]
    knowledge = [hit for hit in nearby if not isinstance(hit, Exchange)]
    known = _choose_knowledge(query, [hit for hit in knowledge if not hit.item.is_note or hit.item.is_rule])
    past = _History(store, query, only, known, exchanges)
    known += past.choose_notes([hit for hit in knowledge if hit.item.is_note and hit not in known])
    earlier = past.choose(exchanges) if exchanges else []
    past.mark_best([hit for hit in known + earlier if hit.item.is_note or (isinstance(hit, Exchange) and not hit.rule)])
    newer = [hit for hit in earlier if "newer" in hit.signals and any(_updates(hit, fact) for fact in known)]
    shown = newer + known + [hit for hit in earlier if hit not in newer]
    return Selection(shown, [hit for hit in ranked if hit.left_out][:NEAR_MISSES])


def sift(query: Query, ranked: list[Hit], threshold: Threshold, limit: int) -> list[Hit]:
    """Return the hits for one who asks: the first that reach the threshold, without twins and repetitions."""
    kept: list[Hit] = []
    for hit in ranked:
        if len(kept) == limit:
            break
        hit.left_out = (
            _why_lookalike(hit, query.prompt)
            or (_why_too_weak(hit, query, threshold.relevance) if threshold.relevance else "")
            or _why_far_behind(hit, kept, threshold)
            or _why_repeated(hit, kept)
        )
        kept += [] if hit.left_out else [hit]
    return kept


def echoes(ranked: list[Hit]) -> list[Hit]:
    """Return the messages that nearly repeat a better one. They may differ in what matters, so they stay."""
    from ..text import compare

    def are_near(one: Hit, other: Hit) -> bool:
        is_close = len(one.body_terms & other.body_terms) >= compare.SIMILAR * len(one.body_terms)  # a cheap test first
        return is_close and compare.are_near(*(compare.gist(hit.text[: compare.LONGEST]) for hit in (one, other)))

    messages = [hit for hit in ranked[:MOST_ECHOES] if hit.kind == "message"]
    return [hit for at, hit in enumerate(messages) if any(are_near(hit, better) for better in messages[:at])]


def without_shown_twice(store: Store, selection: Selection, only: Filter) -> Selection:
    """Leave out the exchanges that are shown as another one's correction, or whose correction is outdated."""
    ends = {hit: hit.correction if isinstance(hit, Exchange) and hit.correction else hit for hit in selection.shown}
    for hit, end in ends.items():
        if end is not hit and not hit.left_out:
            hit.left_out = _gives_former_value(store, end, only)
            for other in [] if hit.left_out else [each for each in ends if ends[each].item.n == end.item.n]:
                other.left_out = other.left_out or f"is given as the correction of {hit.id}" * (other is not hit)
    gone = [hit for hit in selection.shown if hit.left_out]
    return Selection([hit for hit in selection.shown if not hit.left_out], gone + selection.near_misses)


class _History:
    """Decide on the notes and exchanges for one prompt, beside the knowledge that is shown."""

    def __init__(self, store: Store, query: Query, only: Filter, known: list[Hit], exchanges: list[Exchange]) -> None:
        self._store, self._query, self._only, self._known = store, query, only, known
        self._prompt = query.prompt
        self._worth = sum(concept.worth for concept in query.concepts if concept.in_history) or 1
        self._need = self._need_of([hit for hit in exchanges if not hit.rule])

    def choose_notes(self, found: list[Hit]) -> list[Hit]:
        """Return the best notes. A note about code is full of identifiers, so holding one does not make it the best."""
        for hit in found:
            hit.signals.pop("identifier", None)
        threshold, shown = self._need.notes, list[Hit]()
        for hit in best_first(found):
            hit.left_out = (
                self._why_too_weak(hit, threshold, shown, threshold.most)
                or _why_lookalike(hit, self._prompt)
                or _why_repeated(hit, self._known + shown)
            )
            shown += [] if hit.left_out else [hit]
        return shown

    def mark_best(self, shown: list[Hit]) -> None:
        """Mark the best note and the best exchange to be shown with their conversation's end, if they fit well."""
        notes = best_first([hit for hit in shown if hit.item.is_note])[:1]
        exchanges = best_first([hit for hit in shown if not hit.item.is_note])[: not notes or self._prompt.asks]
        for hit in {hit.item.session: hit for hit in exchanges + notes}.values():
            hit.shows_thread_end = hit.score / sqrt(self._worth) >= self._need.end

    def choose(self, ranked: list[Exchange]) -> list[Hit]:
        rules = self._choose_rules([hit for hit in ranked if hit.rule])
        exchanges = [hit for hit in ranked if not hit.rule]
        threshold = self._need.exchanges
        has_notes = any(hit.item.is_note for hit in self._known)
        most = ceil(threshold.most * weights.BESIDE_NOTES) if has_notes else threshold.most
        shown: list[Hit] = []
        for hit in exchanges:
            hit.left_out = self._why_too_weak(hit, threshold, shown, most) or self._why_misleading(hit, shown)
            shown += [] if hit.left_out else [hit]
        for older in [*self._known[:1], *shown[:1]] if threshold.most else ():
            if newer := self._newest_on(older, exchanges, shown):
                newer.left_out, newer.signals["newer"] = "", 0.0
                shown = [newer, *(hit for hit in shown if hit is not newer)]
        for place, each in enumerate(exchanges := [hit for hit in shown if isinstance(hit, Exchange)]):
            each.room = self._need.room * (1 if place or most < threshold.most else 2)
        quoted = {hit.item.n for hit in exchanges}
        return [*(rule for rule in rules if rule.item.n not in quoted), *shown]

    def _need_of(self, exchanges: list[Exchange]) -> weights.Need:
        """Return how much of the past the prompt calls for."""
        prompt = self._prompt
        if (prompt.is_chore and not prompt.periods) or self._is_habit(exchanges):
            return weights.ROUTINE
        chat = self._query.chat
        unheard = sum(it.worth for it in self._query.concepts if it.in_history and it.word.term not in chat.terms)
        is_new = chat.is_new or prompt.is_command or unheard >= weights.NEW_SUBJECT * max(self._worth, 2)
        if prompt.points_back:
            return weights.POINTS_BACK if is_new else weights.LOOKS_BACK
        if not is_new or all(clause.is_general for clause in prompt.clauses):
            return weights.UNDER_WAY
        return weights.NEW_QUESTION if prompt.asks and not prompt.is_long else weights.NEW_TASK

    def _is_habit(self, exchanges: list[Exchange]) -> bool:
        """Tell whether the user has typed just this on several of the last days, or in several conversations."""
        if cues.PAST.within(self._prompt.spellings) or len(exchanges) < weights.HABIT:
            return False
        typed, since = content_terms(self._prompt.text), self._prompt.now - weights.HABIT_DAYS * DAY
        earlier = [hit.item for hit in exchanges if hit.item.at > since and hit.first.body == typed]
        return len({(item.session, item.at // DAY) for item in earlier}) >= weights.HABIT

    def _choose_rules(self, rules: list[Exchange]) -> list[Hit]:
        shown: list[Hit] = []
        for rule in rules:
            rule.left_out = (
                self._why_not_history(rule)
                or ("is a rule for other tasks" * (not self._falls_under(rule)))
                or ("gives way to better rules" * (len(shown) >= weights.MOST_RULES))
                or self._why_misleading(rule, shown)
            )
            shown += [] if rule.left_out else [rule]
        return shown

    def _falls_under(self, rule: Exchange) -> bool:
        """Tell whether the prompt has enough of the rule's words, and they are enough of the prompt."""
        matched = sum(concept.worth * min(held, 1) for concept, held in rule.held.items())
        fit = matched / sqrt(sqrt(self._worth * max(rule.length, 1)))
        return fit >= weights.LASTING_RULE if rule.is_lasting else len(rule.own) > 1 and fit >= weights.OTHER_RULE

    def _why_not_history(self, hit: Hit) -> str:
        if self._query.chat.has_in_context(hit.item):
            return "is from this conversation"
        if hit.item.is_routine:
            return "is one of an agent's routine steps"
        if hit.item.is_excerpt and hit.item.category != "todo":
            return "only quotes a message"
        return ""

    def _why_too_weak(self, hit: Hit, threshold: Threshold, shown: list[Hit], most: int) -> str:
        if reason := self._why_not_history(hit) or "is not needed for a routine prompt" * (not threshold.most):
            return reason
        relevance = hit.score / sqrt(self._worth)
        matched = sum(concept.worth for concept in hit.own)
        if len(hit.own) < 2 and not self._prompt.points_back and matched < min(self._worth, weights.RARE_WORD):
            return "shares only one everyday word with the prompt"
        if relevance < threshold.relevance:
            return f"matches too little of the prompt ({relevance:.2f} of {threshold.relevance:.2f})"
        return "gives way to better ones" if len(shown) >= most else _why_far_behind(hit, shown, threshold)

    def _why_misleading(self, hit: Exchange, shown: list[Hit]) -> str:
        """Return why an exchange is false by now, or says nothing new; empty if neither."""
        only_asks = len(hit.text) < 200 and all(map(sentences.is_question, sentences.split(hit.rule or hit.text)))
        if not hit.reply and (set(hit.body) <= self._prompt.concepts.keys() or only_asks):
            return "says nothing that the prompt does not"
        answers = [hit.reply] if hit.reply and only_asks else []
        answers += [hit] * (hit.item.speaker == "assistant")
        if any(cues.AT_A_LOSS.within(cues.spellings_of(answer.text[:200])) for answer in answers):
            return "has no answer"
        return (
            _why_lookalike(hit, self._prompt)
            or self._why_known(hit)
            or _why_repeated(hit, shown)
            or _gives_former_value(self._store, hit, self._only)
        )

    def _why_known(self, hit: Exchange) -> str:
        """Return a reason if a memory that is shown says all that the exchange has on the prompt."""
        for fact in self._known:
            is_source = str(fact.item.details.get(Detail.SAID_IN)).removesuffix(REPLY) == hit.id
            is_covered = hit.own.keys() <= fact.held.keys() and not _updates(hit, fact)
            is_mere_answer = not hit.reply or hit.reply.length <= fact.length or is_source
            if (is_source and (hit.rule or hit.length <= 3 * fact.length)) or (is_covered and is_mere_answer):
                return f"adds nothing to {fact.id}"
        return ""

    def _newest_on(self, older: Hit, exchanges: list[Exchange], shown: list[Hit]) -> Exchange | None:
        """Return the last exchange since then that speaks of all that makes the older hit relevant."""
        for hit in sorted(exchanges, key=lambda hit: (-hit.item.at, -hit.item.n)):
            if not _updates(hit, older) or conversations.is_read(self._store, hit.item):
                continue  # what a digest has read is in its notes
            if hit in shown or not (self._why_not_history(hit) or self._why_misleading(hit, shown)):
                return hit
        return None


def replaced_by(store: Store, message: Hit, only: read.Filter) -> str:
    """Return the key of an item whose former value the message or event gives; empty if there is none."""
    terms = list(dict.fromkeys(message.body))[:MOST_TERMS]
    former: dict[int, list[str]] = {}
    for n, term in index.replaced(store, terms):
        former.setdefault(n, []).append(term)
    kind = "fact" if message.kind == "event" else None  # what came of an earlier choice stays true
    for fact in read.by_rows(store, list(former)[:MOST_TERMS], read.Filter(only.seen_from, kind=kind)):
        is_distinctive = any(len(term) > 4 and not term.isalpha() for term in former[fact.n])
        subject = set(content_terms(f"{fact.id.replace('.', ' ')} {fact.text} {fact.keywords}"))
        is_older = message.item.at <= fact.stated_at + SAME_TURN
        if is_distinctive or (is_older and _stand_together(message.body, set(former[fact.n]), subject)):
            return fact.id
    return ""


def has_same_text(one: Hit, other: Hit) -> bool:
    """Tell whether two hits say the same. Only those with the same terms can, which spares most the comparison."""
    if one.body_terms != other.body_terms:
        return False
    from ..text import compare

    return compare.says_the_same(one.rule or one.text, other.rule or other.text)


def if_current(store: Store, said: Item, text: str, only: Filter) -> str:
    """Return a text from the time of an item, unless it gives a value that was replaced since."""
    quoted = Hit(said, packed=f"{SECTION}{' '.join(content_terms(text))}{SECTION}")
    return "" if replaced_by(store, quoted, only) else text


def _without_other_packages(ranked: list[Hit], here: str) -> list[Hit]:
    """Leave out what was said in another package of a monorepo, if a hit of this one has all its matches."""
    own = [hit for hit in ranked if here and hit.item.details.get(Detail.PACKAGE) == here]
    for hit in ranked if own else ():
        theirs = str(hit.item.details.get(Detail.PACKAGE, ""))
        if are_apart(theirs, here) and any(hit.own.keys() <= fact.own.keys() for fact in own):
            hit.left_out = f"was said in {theirs}/, and this package has its own answer"
    return [hit for hit in ranked if not hit.left_out]


def _choose_knowledge(query: Query, ranked: list[Hit]) -> list[Hit]:
    ranked = sorted(ranked, key=lambda hit: "identifier" not in hit.signals)
    for hit in ranked:
        hit.left_out = _why_lookalike(hit, query.prompt)
    allowed = [hit for hit in ranked if not hit.left_out]
    shown: list[Hit] = []
    for hit in allowed:
        hit.left_out = _why_too_weak(hit, query, weights.THRESHOLD) or _why_redundant(hit, shown, query)
        shown += [] if hit.left_out else [hit]
    # What the best hit is linked to is often the answer, though it matches no word.
    linked = [hit for hit in allowed if shown and hit.via and hit.via[0] is shown[0]][: weights.MOST_LINKED]
    shown = []
    for hit in allowed:
        is_asked_for = hit.via and hit.score > hit.via[0].score  # "what is hosted on the NAS?"
        if hit.item.is_placeholder and not is_asked_for:
            hit.left_out = "is only a name at the end of a link"
        elif hit in linked or hit.is_paraphrase or not hit.left_out:
            hit.left_out = _why_repeated(hit, shown) or ("gives way to better ones" * (len(shown) == weights.MOST_HITS))
            shown += [] if hit.left_out else [hit]
    return shown


def _updates(exchange: Hit, older: Hit) -> bool:
    """Tell whether an exchange is newer than a hit, and has a sentence with that hit's subject and more."""
    is_exchange = isinstance(older, Exchange)
    is_newer = exchange.item.at > older.item.at if is_exchange else exchange.item.at > older.item.stated_at + SAME_TURN
    subject = {concept for concept in older.own if concept.in_history}
    is_its_source = older.item.details.get(Detail.SAID_IN) == exchange.id
    if not is_newer or not subject or not subject <= exchange.own.keys() or is_its_source:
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


def _why_lookalike(hit: Hit, prompt: Prompt) -> str:
    """Return a reason if a hit lacks the identifiers asked for, and has one that could be taken for them."""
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
        is_work = (isinstance(hit, Exchange) or hit.item.is_note) and shape not in (identifiers.IP, identifiers.MAC)
        is_asked_about = not prompt.is_long and any(it.asks and concept in it.concepts for it in prompt.clauses)
        if is_work and not is_asked_about:
            continue
        # A question about an address is not answered with any other. A paste blocks only those that look like its own.
        is_twin = identifiers.look_alike if prompt.is_long else identifiers.are_twins
        for term in sorted(held):
            if is_twin(concept.word.term, term):
                return f"holds {term}, which only resembles what was asked for"
    return ""


def _why_too_weak(hit: Hit, query: Query, threshold: float) -> str:
    """Return a reason if a hit covers too little of each clause of the prompt."""
    prompt = query.prompt
    if "identifier" in hit.signals or "referred to" in hit.signals or (prompt.is_long and _is_matched_throughout(hit)):
        return ""
    relevance, needed = _best_clause(hit, hit.held, prompt, threshold)
    if hit.shares.get("conversation") or not query.subject.isdisjoint(hit.held):
        needed += weights.ON_TOPIC
    return f"matches too little of the prompt ({relevance:.2f} of {needed:.2f})" if relevance < needed else ""


def _is_matched_throughout(hit: Hit) -> bool:
    """Tell whether a long prompt, all over, has a name and much else of a short item."""
    matched = [concept.worth * hit.held[concept] for concept in hit.own]
    is_all_over = sum(matched) >= weights.ALL_OVER * sqrt(hit.length)
    return hit.item.layer != HISTORY and is_all_over and max(matched, default=0) > 1.2


def _best_clause(hit: Hit, held: dict[Concept, float], prompt: Prompt, threshold: float) -> tuple[float, float]:
    """Return the relevance of these words and what it must reach, in the clause where they do best."""
    best = (0.0, threshold)
    for clause in prompt.clauses:
        stress = clause.concepts
        matched = [concept.worth * share * stress[concept] for concept, share in held.items() if concept in stress]
        if matched:
            second = sorted(matched)[-2] if len(matched) > 1 else 0
            relevance = (sum(matched) + weights.SECOND_WORD * second) / sqrt(clause.worth)
            needed = threshold + _threshold_shift(hit, held, clause, prompt)
            if relevance - needed > best[0] - best[1]:
                best = (relevance, needed)
    return best


def _threshold_shift(hit: Hit, held: dict[Concept, float], clause: Clause, prompt: Prompt) -> float:
    """Return by how much a clause raises or lowers the threshold for a hit."""
    chances = prompt.questions if clause.asks else len(prompt.clauses)
    demand = weights.CHANCE * log2(chances) + weights.PERSONAL * clause.is_personal
    demand += weights.GENERAL * clause.is_general
    matched = [concept for concept in held if concept in clause.concepts]
    if not clause.asks:
        return demand + weights.DORMANCY * hit.is_dormant
    if clause.is_personal:
        return demand + weights.WHOLE_QUESTION * (len(matched) == len(clause.concepts))
    return demand + weights.ONE_WORD * (len(matched) == 1 and clause.is_chance_match(matched[0]))


def _why_redundant(hit: Hit, shown: list[Hit], query: Query) -> str:
    if not shown:
        return ""
    lacks_number = any(concept.word.term.isdecimal() and concept not in hit.own for concept in shown[0].own)
    if hit.score >= weights.RUNNER_UP * shown[0].score and not lacks_number:
        return ""
    if shown[0].via and shown[0].via[0] is hit:
        return ""  # it explains why the best hit is the answer
    novel = {concept: share for concept, share in hit.held.items() if all(concept not in other.held for other in shown)}
    relevance, needed = _best_clause(hit, novel, query.prompt, weights.THRESHOLD)
    if relevance >= needed or any(concept.is_identifier for concept in novel):
        return ""
    return f"adds nothing to {shown[0].id}"


def _why_far_behind(hit: Hit, shown: list[Hit], threshold: Threshold) -> str:
    return f"matches much less than {shown[0].id}" if shown and hit.score < threshold.of_best * shown[0].score else ""


def _why_repeated(hit: Hit, shown: list[Hit]) -> str:
    """Return which better hit says the same about the same thing, if any does."""
    for better in (each for each in shown[-50:] if has_same_text(hit, each)):
        from ..text.compare import are_the_same

        pairs = zip_longest(hit.parts, better.parts)
        if hit.rule or better.rule or all(one and other and are_the_same(one.item, other.item) for one, other in pairs):
            return f"says the same as {better.id}"
    return ""


def _stand_together(terms: list[str], values: set[str], subject: set[str]) -> bool:
    places = (at for at, term in enumerate(terms) if term in values)
    return any(not subject.isdisjoint(terms[max(at - NEAR, 0) : at + NEAR + 1]) for at in places)
