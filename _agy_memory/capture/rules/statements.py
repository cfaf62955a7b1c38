"""Decides which of the user's clauses are worth keeping, and as what. When unsure, none is: the message stays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby

from ...text import sentences
from ...text.secrets import REDACTED
from ...text.values import CHOICES, values_in
from .claims import CHANGED, PLACE, SINGLE, THING, Claim, read_claim, with_role
from .own_words import Clause, Framing, Sentence
from .phrases import OTHERS, Language, part
from .topics import has_name, subject_words, topic_words

FACT, PREFERENCE, DECISION = "fact", "preference", "decision"
LONGEST_FACT = 24  # words; more tell a story
MOST_BESIDE = 2  # clauses; among more, a remark that is not marked in any way is part of a report
MOST_STATEMENTS = 20  # of one message


@dataclass(frozen=True)
class Statement:
    text: str  # as it was said, without its framing
    claim: Claim
    nature: str = FACT
    is_asked: bool = False  # the user asked us to remember it
    is_change: bool = False
    only_updates: bool = False  # too slight for a new item, yet enough to correct one
    is_local: bool = False  # it is said of "this repository"
    is_verbatim: bool = False  # it is in a language that the rules cannot take apart
    is_reversal: bool = False  # it allows or stops something, which ends a rule that says just the opposite

    @property
    def holds_everywhere(self) -> bool:
        """Whether it says so, or is about the person or how to answer them, and not about a part of the work."""
        language = self.claim.language
        if self.is_verbatim:
            return bool(OTHERS["answering"].within(self.text))
        if language.everywhere.within(self.text) or language.work.within(self.text):
            return bool(language.everywhere.within(self.text))
        is_about_answers = self.nature == PREFERENCE and language.answering.within(self.text)
        # "Unless I say so" makes no rule a personal one.
        condition = language.condition.within(self.text, 1) or language.exception.within(self.text)
        main = self.text[: condition.start()] if condition else self.text
        is_about_person = self.nature != DECISION and language.personal.within(main)
        return not self.is_local and bool(is_about_answers or is_about_person or is_personal(self.claim))


def statements(typed: list[Sentence], said: list[tuple[Clause, Framing]]) -> list[Statement]:
    """What a user's message states for keeps, given its sentences and the clauses that they assert."""
    found = _of_whole_sentences(typed) or _beyond_the_task(_with_whole_rules(_by_clause(said), said), said)
    return [each for each in found if topic_words(each.text, each.claim.language, with_values=True)][:MOST_STATEMENTS]


def _of_whole_sentences(typed: list[Sentence]) -> list[Statement]:
    """Those that are kept as they are: in another language, or meant for the agent's own instructions."""
    found = []
    for sentence, language in typed:
        text = sentence.rstrip(".!。！")
        is_asked, is_rule = (bool(OTHERS[cue].within(text)) for cue in ("remember", "standing"))
        if (is_asked or is_rule) and not sentences.is_question(text) and REDACTED not in text:
            nature = PREFERENCE if is_rule else FACT
            found.append(Statement(text, Claim(text, language, is_own=True), nature, is_asked, is_verbatim=True))
        elif (request := language.to_write_down.opens(text)) and REDACTED not in text and "?" not in text:
            text = text[part(request, "value")]  # no rule of ours: the host gives it to the agent
            found.append(Statement(text, Claim(text, language, is_own=True), is_asked=True, is_local=True))
    return found


def _by_clause(said: list[tuple[Clause, Framing]]) -> list[tuple[Statement, Clause]]:
    found: list[tuple[Statement, Clause]] = []
    before, framing_before, was_kept = None, Framing.NONE, False
    for clause, framing in said:
        claim = read_claim(clause.text, clause.language)
        both = before and joined(before, claim)
        if both and (statement := _judged(both.text, both, clause.sentence, framing | framing_before)):
            found[len(found) - was_kept :] = [(statement, clause)]  # in place of the first clause's own
            before, was_kept = both, True
        else:
            statement = _judged(clause.text, claim, clause.sentence, framing)
            found += [(statement, clause)] if statement else []
            before, framing_before, was_kept = claim, framing, bool(statement)
    return found


def _with_whole_rules(
    found: list[tuple[Statement, Clause]], said: list[tuple[Clause, Framing]]
) -> list[tuple[Statement, Clause]]:
    """A rule takes in the rest of its sentence, up to any question, task, or fact that stands by itself."""
    whole: list[tuple[Statement, Clause]] = []
    for sentence, group in groupby(found, lambda pair: pair[1].sentence):
        pairs = list(group)
        if not (rules := [(each, clause) for each, clause in pairs if each.nature == PREFERENCE]):
            whole += pairs
            continue
        (rule, first), language = rules[0], rules[0][1].language
        facts = [
            (it, clause) for it, clause in pairs if it.nature != PREFERENCE and (it.holds_everywhere or not it.is_asked)
        ]
        parts = [each for each, _ in said if each.sentence == sentence and all(each is not it for _, it in facts)]
        parts = [each for each in parts if any(each is it for _, it in rules) or not _is_task(each)]
        text = sentence[sentence.find(parts[0].text) : sentence.rfind(parts[-1].text) + len(parts[-1].text)]
        claim = rule.claim if len(parts) == 1 else Claim(text, language, is_own=True)
        is_local = bool(language.this_project.within(text))
        is_kept = rule.is_asked or not _is_passing(text, language, is_rule=True)  # "for now, always …"
        whole += [*facts, *[(replace(rule, text=text, claim=claim, is_local=is_local), first)] * is_kept]
    return whole


def _beyond_the_task(found: list[tuple[Statement, Clause]], said: list[tuple[Clause, Framing]]) -> list[Statement]:
    """The statements that do not merely belong to the task or the trouble with which they come.

    A rule outlasts a task if it says so, or first settles how to answer. A fact does if it is marked as the user's.
    """
    clauses, framings = [clause for clause, _ in said], dict(said)
    others = [clause for clause in clauses if all(clause.text not in each.text for each, _ in found)]
    tasks = [clauses.index(clause) for clause in others if _is_task(clause)]
    is_report = len(others) > MOST_BESIDE or any(clause.language.trouble.within(clause.text) for clause in others)

    def outlasts(statement: Statement, clause: Clause) -> bool:
        claim, language = statement.claim, clause.language
        if statement.is_asked or statement.only_updates or statement.nature == DECISION:
            return True
        if statement.nature == PREFERENCE:
            is_first = not tasks or (clauses.index(clause) < tasks[0] and statement.holds_everywhere)
            return is_first or bool(language.for_keeps.within(clause.sentence))
        is_theirs = claim.is_own or language.possessive.within(claim.subject) or framings[clause]
        is_exact = claim.exact_sorts - {"code", "path"} and not is_report
        return bool(is_theirs or is_exact or not (tasks or is_report))

    return [statement for statement, clause in found if outlasts(statement, clause)]


def _is_task(clause: Clause) -> bool:
    language = clause.language
    is_order = language.order.opens(clause.text) and not language.manner.opens(clause.text)
    return bool(is_order) or _is_requirement(clause.text, language)


def joined(first: Claim, second: Claim) -> Claim | None:
    pronoun = second.language.pronoun.opens(second.text)
    if first.has_ended and not second.has_ended:
        return _successor(first, second)
    if second.has_ended and first.value and (pronoun or second.subject in ("", first.subject)):
        return replace(first, former=second.what_ended) if second.relation in ("", first.relation) else None
    if not _goes_on(first, second):
        return None
    if pronoun:  # it may have begun a sentence
        second = replace(second, text=second.text[0].lower() + second.text[1:])
    if first.value and (is_specific(first) or not first.tells_change):
        return replace(first, text=f"{first.text}, {second.text}", value=f"{first.value}, {second.value}")
    return _announced(first, second) if first.tells_change or second.tells_change else None


def is_personal(claim: Claim) -> bool:
    names_a_thing = claim.relation == "name" and claim.language.article.opens(claim.subject)  # "the bucket is called …"
    return (claim.relation in (*SINGLE, "duty") and not names_a_thing) or bool(claim.language.trait.within(claim.text))


def limit_of(claim: Claim, *, is_rule: bool) -> str:
    """The words from which on it says for how long it holds. In "it is valid until May", they are the fact itself."""
    language, text = claim.language, claim.text if is_rule else claim.value
    if not (limit := language.limit.within(text)):
        return ""
    given = replace(claim, value=text[: limit.start()])
    is_for_a_while = is_specific(given) and given.exact_sorts.isdisjoint(("date", "day", "time"))
    is_limit = is_rule or (is_for_a_while and "," not in given.value and not language.passing.covers(limit[0]))
    return text[limit.start() :] if is_limit else ""


def is_specific(claim: Claim) -> bool:
    return bool(values_in(claim.value)) or has_name(claim.value, claim.language)


def lasts(claim: Claim, *, is_offered: bool) -> bool:
    """The less a subject is marked as the user's, the more definite its value must be."""
    language, value = claim.language, claim.value
    is_definite = is_specific(claim)
    is_opinion = bool(language.opinion.within(value)) and not claim.exact_sorts
    if claim.is_own:
        if claim.relation == "keeps":  # "I have a …" mostly opens a question
            return bool(claim.exact_sorts & {"ip", "url", "code"}) or (is_offered and is_definite)
        if claim.relation == "home":  # "in a quiet area" is no address
            return is_definite or not language.article.within(value)
        return _names_a_product(claim) if claim.relation == "uses" else is_definite or not is_opinion
    if language.at_hand.covers(claim.noun):  # "the tests take 9 minutes" passes, "the tests use pytest" stays
        return (claim.relation == "uses" and _names_a_product(claim)) or (not claim.relation and "path" in claim.sorts)
    if _is_bare(claim) and not is_offered:
        return False
    if is_personal(claim):
        return True
    if is_opinion or (not claim.relation and language.ongoing.opens(value)):
        return False
    is_placed, is_a_kind = PLACE in claim.sorts, claim.gives_a_kind
    if claim.relation == "does":  # of an unknown verb, only its value tells that it matters
        is_theirs = is_offered or language.possessive.within(claim.subject)
        return is_definite if is_theirs else bool(claim.exact_sorts - {"number"}) or (is_placed and is_definite)
    if is_offered or language.possessive.within(claim.text) or language.this_project.within(claim.text):
        # German gives a kind without an article: "meine Frau ist Hebamme".
        return is_definite or is_placed or is_a_kind or value.istitle() or bool(claim.relation)
    if claim.exact_sorts - {"number"} or (claim.exact_sorts and not _is_a_name(claim)):
        return True
    if _is_a_name(claim):  # "Berlin is in Germany" is nobody's memory, but "Immich runs on the NAS" is
        return (is_placed and bool(language.hosted.within(claim.text))) or (is_definite and claim.relation == CHANGED)
    return (is_definite and not is_a_kind) or (is_placed and (claim.noun != claim.subject or " " in claim.noun))


def _judged(text: str, claim: Claim, sentence: str, framing: Framing) -> Statement | None:
    language, is_asked = claim.language, Framing.ASKED in framing
    is_change = Framing.CORRECTS in framing or bool(claim.former or language.change.within(text))
    is_change = is_change and not language.addition.within(text)
    # In "no pip in this repo, we use uv", the place holds for both clauses.
    is_local = bool(language.this_project.within(sentence if claim.relation == "uses" else text))
    statement = Statement(text, claim, FACT, is_asked, is_change, is_local=is_local)
    unparsed = Claim(claim.text, language, former=claim.former, is_own=True)
    is_rule = bool(language.standing.within(text)) and not _gives_a_value(claim)
    if not is_rule and language.reverses.opens(text) and not language.ended.within(text):
        reversal = replace(unparsed, is_withdrawal=True)
        return replace(statement, claim=reversal, is_change=True, only_updates=True, is_reversal=True)
    if not is_asked and (_is_passing(text, language, is_rule=is_rule) or _leans_on_context(claim, is_rule=is_rule)):
        return None
    if is_rule:
        return None if _is_requirement(claim.text, language) else replace(statement, nature=PREFERENCE, claim=unparsed)
    if not is_asked and language.condition.within(text):
        return None
    if claim.is_amendment:
        gives_a_value = is_specific(claim) or claim.value.count(" ") <= 2  # unlike "… to sound more formal"
        return replace(statement, is_change=True, only_updates=True) if gives_a_value else None
    if Framing.DECIDED in framing or language.decision.within(text) or _picks_something(text, language):
        return replace(statement, nature=DECISION, claim=with_role(unparsed))
    if is_asked:
        is_unnamed = language.pronoun.covers(claim.subject) or language.pointing.covers(claim.subject)
        return None if is_unnamed or " " not in text else statement
    if language.order.opens(text) or language.trouble.within(text) or text.count(" ") >= LONGEST_FACT:
        return None
    return _judged_fact(statement, sentence, framing)


def _judged_fact(statement: Statement, sentence: str, framing: Framing) -> Statement | None:
    claim, language = statement.claim, statement.claim.language
    if claim.has_ended:
        is_habit = claim.is_own and claim.relation == "has"  # "I no longer eat meat" is news even if we never knew
        withdrawal = replace(claim, former=claim.what_ended, is_withdrawal=True)
        return replace(statement, claim=withdrawal, is_change=True, only_updates=not is_habit)
    if not claim.is_complete:
        is_about_others = language.stranger.within(claim.text)
        is_definite = not is_about_others and (claim.former or claim.is_own or values_in(claim.text))
        loose = replace(claim, subject="", relation="", value="")
        return replace(statement, claim=loose, only_updates=True) if statement.is_change and is_definite else None
    # Beside a complaint, a fact is mostly part of the trouble at hand.
    is_symptom = language.trouble.within(language.correction.removed_from(sentence)) and not is_personal(claim)
    if not is_symptom and lasts(claim, is_offered=Framing.OFFERED in framing):
        return statement
    may_correct = statement.is_change and not language.opinion.within(claim.value)
    return replace(statement, only_updates=True) if may_correct else None


def _is_passing(text: str, language: Language, *, is_rule: bool) -> bool:
    return bool(language.passing.within(language.limit.removed_from(text) if is_rule else text))


def _picks_something(text: str, language: Language) -> bool:
    """Such as "I'll take the Bosch", but not "I'll take the stairs"."""
    if not language.picks.within(text) or language.trouble.within(text) or language.opinion.within(text):
        return False
    return has_name(language.picks.removed_from(text), language)


def _leans_on_context(claim: Claim, *, is_rule: bool) -> bool:
    """In "always show the diff before applying it", the last word points no further than the rule itself."""
    pointing = claim.language.pointing.within(claim.text)
    return bool(pointing and not (is_rule and len(topic_words(claim.text[: pointing.start()], claim.language)) > 2))


def _is_requirement(text: str, language: Language) -> bool:
    """Such as "the function should always return a list": part of the task, and no rule for us."""
    modal = language.obligation.within(text)
    subject = language.article.removed_from(text[: modal.start()]) if modal else ""
    return language.at_hand.covers(subject) or language.pronoun.covers(subject)


def _gives_a_value(claim: Claim) -> bool:
    """For all its opening, "from now on the standup is at ten" is a fact."""
    language = claim.language
    if not claim.is_complete or claim.is_own or language.order.opens(claim.subject) or not subject_words(claim):
        return False
    return not language.obligation.within(claim.text) and bool(claim.exact_sorts or has_name(claim.value, language))


def _goes_on(first: Claim, second: Claim) -> bool:
    language = second.language
    if not second.value or second.relation == "has":
        return False
    if language.trouble.within(second.text) or language.opinion.within(second.value):
        return False
    is_left_open = first.is_own and first.tells_change and not is_specific(first)  # "I switched banks"
    return bool(language.pronoun.opens(second.text)) or (is_left_open and second.is_own and second.relation == "uses")


def _announced(first: Claim, second: Claim) -> Claim:
    """The first names what changed: "I changed dentists, it is Dr. Rossi now", "update my address, it is …"."""
    language = second.language
    order, pronoun = language.order.opens(first.text), language.pronoun.opens(second.text)
    lead = language.possessive.within(first.text) or order
    subject = " ".join(topic_words(first.text[lead.end() if lead else 0 :], language))
    text = subject + second.text[pronoun.end() :] if order and pronoun else f"{first.text}, {second.text}"
    relation = second.relation if second.relation and not second.is_own else CHANGED
    return Claim(text, language, subject, relation, second.value, second.former)


def _successor(ended: Claim, claim: Claim) -> Claim | None:
    """What takes the place of something that has ended."""
    language = claim.language
    if (pronoun := language.pronoun.opens(claim.text)) and ended.subject and not ended.is_own:
        claim = read_claim(ended.subject + claim.text[pronoun.end() :], language)
    if claim.is_own and ended.is_own and not claim.value:
        claim = replace(claim, subject=ended.subject, relation=ended.relation, value=claim.text)
    is_alike = claim.is_own if ended.is_own else claim.subject.lower() == ended.subject.lower()
    if not claim.value or not (is_alike or (not ended.subject and (claim.tells_change or not ended.is_own))):
        return None
    return replace(claim, former=claim.former or ended.what_ended)


def _is_bare(claim: Claim) -> bool:
    """In "the limit is 100" or "the default is None", only the conversation tells of what."""
    is_terse = " " not in claim.noun + claim.value and claim.noun != claim.subject
    is_owned = claim.language.possessive.within(claim.subject)
    return is_terse and not is_owned and not claim.relation and claim.sorts <= {"number", "code", THING}


def _names_a_product(claim: Claim) -> bool:
    return has_name(claim.value, claim.language) or any(
        value.sort in (*CHOICES, "version", "code") for value in values_in(claim.value)
    )


def _is_a_name(claim: Claim) -> bool:
    if claim.noun == claim.subject:
        return claim.noun.istitle() or (" " not in claim.noun and has_name(claim.noun, claim.language))
    return " " in claim.noun and claim.noun.istitle()
