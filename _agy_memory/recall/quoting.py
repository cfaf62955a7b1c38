"""Choose what is shown of a long text: the matching passage of a document, the sentences of a reply that conclude."""

from __future__ import annotations

from itertools import pairwise

from ..text import display, sentences
from ..text.cues import Phrases, spellings_of
from ..text.terms import german_forms
from ..text.words import ENGLISH, WORD, language_of, words_with_parts
from . import weights
from .hit import Hit
from .prompt import Concept

LONGEST_DOCUMENT = 2_000_000  # characters
MOST_COMPARED = 200  # pieces of the text that are cut into words
PIECE = 240  # characters, where a text has no sentences

MOST_READ = 12_000  # characters at each end of a message
SHORT_CODE = 160  # characters; a block up to this is a command or a value, and part of the sentence before it
FEW_WORDS = 4
LAST_READ = 12  # sentences of a reply in which its next step is looked for

_GAP = f" {display.ELLIPSIS} "
_NARRATING = Phrases("""
    let me, let check, let see, let start, now let, now i, first let, first i, next let, i need to, i see, i can see,
    good let, great let, perfect let, ok let, okay let, good now, great now, perfect now, now update, now add, now run,
    now check, now fix, checking, looking, running, reading, starting, you right, you absolutely right, good question,
    great question, good catch, lass mich, ich schaue, ich werde, jetzt schaue
""")
_ANNOUNCING = ("I'll ", "I’ll ", "I will ", "I'm going to ")
_CONCLUDING = Phrases("""
    because, cause, caused, causes, root cause, the issue, the problem, the bug, the reason, due to, the fix, fix,
    fixed, fixes, solution, solved, resolved, workaround, decided, decision, chose, recommend, recommendation, instead,
    result, summary, conclusion, bottom line, now, done, implemented, added, changed, removed, replaced, switched,
    turns out, weil, ursache, grund, losung, behoben, entschieden, ergebnis, fazit, erledigt
""")
_AHEAD = Phrases("""
    next step, next steps, next up, remaining work, remaining tasks, remaining items, remains to,
    still open, still need, still needs, still to, not yet, todo,
    left to do, follow up, want me to, would you like, should i, shall i, nachster schritt, nachste schritte, noch offen
""")


# What such a sentence speaks of stands before it.
_REFERS_BACK = Phrases("this, these, that, those, it, they, both, so, but, also, and, das, dies, diese, aber")
_ALL_IS_WELL = Phrases(
    "tests pass, tests passed, tests are passing, lint is clean, builds cleanly, working tree is clean"
)


def passage(hit: Hit, limit: int) -> str:
    """Return at most `limit` bytes on one line. Of a document, that is the matching section under its heading."""
    text = hit.text
    is_document = hit.kind == "procedure" and "\n#" in text
    if len(text) <= limit and not is_document:
        return display.escaped(text, limit)
    if is_document:
        text = _best_section(_sections(text[:LONGEST_DOCUMENT]), hit)
    pieces = _pieces(text[:LONGEST_DOCUMENT]) if len(text) > limit else [text]
    start = _best_run(matches(pieces, hit.own), hit.own, max(1, limit * len(pieces) // (2 * len(text) + 1)))
    lead = f"{display.ELLIPSIS} " if start else ""
    return display.escaped(lead + " ".join(pieces[start : start + limit])[: 4 * limit], limit)


def matches(pieces: list[str], scores: dict[Concept, float]) -> dict[int, set[Concept]]:
    """Return, by position, the prompt's words in those pieces that have any."""
    wanted = {term: concept for concept in scores for term in concept.forms}
    # Cutting a megabyte into words takes too long, so a cheap look for the words' beginnings comes first.
    hints = {term[: max(3, len(term) - 1)]: scores[concept] for term, concept in wanted.items()}
    rough = [sum([score for hint, score in hints.items() if hint in piece]) for piece in map(str.lower, pieces)]
    found = {}
    likely = (at for at, piece in enumerate(pieces) if rough[at] or not piece.isascii())
    for at in sorted(likely, key=lambda at: -rough[at])[: MOST_COMPARED if wanted else 0]:
        words = words_with_parts(pieces[at][:20_000])
        terms = {word.term for word in words}
        if language_of(words) != ENGLISH:
            terms.update(form for word in words if word.shape == WORD for form in german_forms(word.spelling))
        if concepts := {wanted[term] for term in terms & wanted.keys()}:
            found[at] = concepts
    return found


class _Sentence:
    """Hold a sentence with the `heading` above it. It `is_listed` if it is an item of a list or a row of a table."""

    def __init__(self, text: str, heading: str = "", *, is_listed: bool = False) -> None:
        self.text, self.heading, self.is_listed = text, heading, is_listed
        self.spellings = spellings_of(text[:400])
        self.is_narration = _NARRATING.opens(self.spellings) or any(map(text.__contains__, _ANNOUNCING))

    @property
    def is_file_list(self) -> bool:
        chunks = self.text.split()
        paths = [chunk for chunk in chunks if "/" in chunk or "." in chunk.strip("`.,:")[1:]]
        return len(chunks) - len(paths) < FEW_WORDS and 2 * sum(map(len, paths)) > len(self.text)

    def says(self, phrases: Phrases) -> bool:
        """Tell whether it, or its heading, holds one of the phrases."""
        return phrases.within(self.spellings) or phrases.within(spellings_of(self.heading))


def of_reply(text: str, wanted: dict[Concept, float], limit: int) -> str:
    """Quote a reply's cause, fix, decision or result on the `wanted`, in whole sentences; nothing if it has none."""
    found = _sentences(text)
    # After the last narration the agent turns to the user.
    turns = max((at + 1 for at, sentence in enumerate(found[:-1]) if sentence.is_narration), default=0)
    places = [(each, at - turns) for at, each in enumerate(found)]
    # A lead-in to what is left out would seem to lead to the sentence after that.
    dangling = {one for one, other in pairwise(found) if one.text.endswith(":") and not _may_conclude(other)}
    candidates = [(each, place) for each, place in places if _may_conclude(each) and each not in dangling]
    candidates = candidates or [(each, place) for each, place in places if not each.is_narration]
    return _best([each for each, _ in candidates], [_worth(*pair) for pair in candidates], wanted, limit)


def of_prompt(text: str, wanted: dict[Concept, float], limit: int) -> str:
    """Quote what the user said: its opening, unless another part has more of the `wanted`."""
    found = _sentences(text, with_titles=True)
    worths = [weights.OPENING / (1 + at) + weights.FRAGMENT * (len(it.spellings) < 3) for at, it in enumerate(found)]
    return _best(found, worths, wanted, limit, may_cut=True)


def in_brief(text: str, limit: int) -> str:
    """Return all of what the user said if it fits, else its start."""
    return display.cut_at_word(display.escaped(text.replace("**", "")), limit)


def concludes(quotation: str) -> bool:
    """Tell whether a quotation gives a cause, a fix, a decision or a result, and is more than a lead-in."""
    sentence = _Sentence(quotation)
    return _may_conclude(sentence) and sentence.says(_CONCLUDING) and not quotation.endswith(":")


def next_step(text: str, limit: int) -> str:
    """Return what a reply ends by saying is still to do, or by offering to do; empty if nothing."""
    ahead = [each for each in _sentences(text)[-LAST_READ:] if each.says(_AHEAD) and not each.is_narration]
    ahead = [each for each in ahead if len(each.spellings) >= FEW_WORDS and not each.text.endswith(":")]
    return _best(ahead, [weights.OPENING / (1 + at) for at in range(len(ahead))], {}, limit)


def _sections(document: str) -> list[str]:
    sections: list[list[str]] = [[]]
    in_code = has_text = False
    for line in document.splitlines():
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if line.startswith("#") and not in_code and has_text:  # a heading with nothing under it belongs to the next one
            sections.append([])
            has_text = False
        has_text |= bool(line.strip()) and line[0] != "#"
        sections[-1].append(line)
    return ["\n".join(lines) for lines in sections]


def _best_section(sections: list[str], hit: Hit) -> str:
    """Return the section that matches best. A heading's words count twice, and the document's own title hardly."""
    labels = hit.labels
    worths = {concept: score * (0.1 if concept.word.term in labels else 1) for concept, score in hit.own.items()}
    bodies, headings = matches(sections, hit.own), matches([each.partition("\n")[0] for each in sections], hit.own)

    def worth(at: int) -> float:
        return sum(worths[concept] for concept in (*bodies[at], *headings.get(at, ())))

    return sections[max(sorted(bodies), key=worth, default=0)]


def _pieces(text: str) -> list[str]:
    pieces = []
    for sentence in sentences.split(text):
        start = 0
        while start < len(sentence):
            space = sentence.find(" ", start + PIECE, start + 2 * PIECE)
            end = space if space > 0 else start + 2 * PIECE
            pieces.append(sentence[start:end])
            start = end
    return pieces


def _best_run(found: dict[int, set[Concept]], worths: dict[Concept, float], span: int) -> int:
    """Return where the run of `span` pieces starts whose words are worth most."""

    def worth(start: int) -> float:
        return sum(worths[concept] for concept in set().union(*(found.get(start + n, ()) for n in range(span))))

    return max(sorted(found), key=worth, default=0)


def _may_conclude(sentence: _Sentence) -> bool:
    is_formula = len(sentence.spellings) <= FEW_WORDS + 1 and _ALL_IS_WELL.within(sentence.spellings)
    is_formula |= sentence.spellings in (["done"], ["erledigt"])
    return not (sentence.is_narration or is_formula or sentence.is_file_list or sentences.is_question(sentence.text))


def _worth(sentence: _Sentence, place: int) -> float:
    """Return what a reply's sentence is worth whatever was asked. `place` counts from the end of the narration."""
    is_slight = len(sentence.spellings) < FEW_WORDS or _ALL_IS_WELL.within(sentence.spellings)
    leans = sentence.is_listed or sentence.text.endswith(":") or _REFERS_BACK.opens(sentence.spellings)
    opening = weights.OPENING / (1 + place / 3) if place >= 0 else 0
    return opening + weights.CONCLUDES * sentence.says(_CONCLUDING) + weights.FRAGMENT * (is_slight + leans / 2)


def _best(
    found: list[_Sentence], worths: list[float], wanted: dict[Concept, float], limit: int, *, may_cut: bool = False
) -> str:
    """Return the sentences that add most, in their order. One that is too long is cut, if no other will do."""
    if not found:
        return ""
    held = matches([f"{each.text} {each.heading}" for each in found], wanted)
    total, covered = sum(wanted.values()) or 1, set[Concept]()
    texts = [display.escaped(each.text) for each in found]
    sizes = [display.size(text) for text in texts]
    chosen: set[int] = set()

    def gain(at: int) -> float:
        words = sum(wanted[each] * (weights.SAID_AGAIN if each in covered else 1) for each in held.get(at, ()))
        is_joined = at - 1 in chosen or (at + 1 in chosen and (texts[at].endswith(":") or worths[at] > 0))
        is_cut = sizes[at] > limit and not may_cut
        return worths[at] + weights.ON_THE_POINT * words / total + weights.JOINS * is_joined + weights.FRAGMENT * is_cut

    room, left = limit, list(range(len(found)))
    while left:
        at = max(left, key=gain)
        if chosen and gain(at) < weights.WORTH_QUOTING:
            break
        if sizes[at] > limit:
            return display.cut_at_word(texts[at], limit)
        chosen.add(at)
        covered |= held.get(at, set())
        room -= sizes[at] + display.size(_GAP)
        left = [other for other in left if texts[other] != texts[at] and sizes[other] <= room]
    # A lead-in without what it leads to says nothing.
    kept = [at for at in sorted(chosen) if not texts[at].endswith(":") or at + 1 in chosen] or sorted(chosen)
    return texts[kept[0]] + "".join(_joint(texts[one], other - one) + texts[other] for one, other in pairwise(kept))


def _joint(before: str, distance: int) -> str:
    return _GAP if distance > 1 else " " if before[-1] in ".!?:;" else "; "


def _sentences(text: str, *, with_titles: bool = False) -> list[_Sentence]:
    """Return the sentences of Markdown, without headings, rules and long code. A text of nothing else is one sentence.

    `with_titles`, a heading completes the line that announces it: "Implement this plan: A faster import".
    """
    text = display.both_ends(text, MOST_READ)
    found: list[_Sentence] = []
    heading = ""
    for number, part in enumerate(text.split("```")):
        lead_in = None
        if number % 2:
            code = " ".join(part.partition("\n")[2].split()) or part.strip()
            if found and 0 < len(code) <= SHORT_CODE and found[-1].text.endswith(":"):
                found[-1].text += f" `{code}`"
            continue
        for line in filter(None, map(str.strip, part.splitlines())):
            mark, bare = _marked(line)
            if lead_in and not mark:
                lead_in.is_narration = True  # what it announced was a tool's work
            if mark.startswith("#"):
                heading = bare
                if lead_in and with_titles:
                    found[-1] = _Sentence(f"{lead_in.text} {bare}")
            elif mark == "|" and not bare.strip("-:– "):
                del found[-1:]  # the row above only names the columns
            elif any(map(str.isalnum, bare)):
                found += [_Sentence(each, heading, is_listed=bool(mark)) for each in sentences.split(bare)]
            lead_in = found[-1] if found and bare.endswith(":") and not mark else None
    return found or [_Sentence(" ".join(text.split()) or display.ELLIPSIS)]


def _marked(line: str) -> tuple[str, str]:
    """Split a line into the sign that makes it a heading, an item or a row, and its text without emphasis."""
    bare = line.replace("**", "")
    mark, _, rest = bare.partition(" ")
    if line.startswith("|"):
        return "|", " – ".join(filter(None, map(str.strip, bare.split("|"))))
    if line.startswith("**") and line.rstrip(":").endswith("**") and bare.count(" ") < 6 and bare[-1:] not in ".!":
        return "#", bare
    is_mark = not mark.strip("#>-*•+") or (mark[:-1].isdecimal() and len(mark) <= 3 and mark[-1] in ".)")
    return (mark, rest.strip()) if is_mark else ("", bare)
