"""The part of a long text that the prompt is about."""

from __future__ import annotations

from ..text import inert, sentences
from ..text.terms import GERMAN_FORMS
from ..text.words import WORD, read
from .hit import Hit
from .prompt import Concept

MOST_READ = 2_000_000  # characters
MOST_COMPARED = 200  # pieces of the text that are cut into words
PIECE = 240  # characters, where a text has no sentences


def passage(hit: Hit, limit: int) -> str:
    """At most `limit` bytes on one line. Of a document, the matching section under its heading."""
    text = hit.text
    is_document = hit.kind == "procedure" and "\n#" in text
    if len(text) <= limit and not is_document:
        return inert.cut(inert.entry(text), limit)
    if is_document:
        text = _best_section(_sections(text[:MOST_READ]), hit)
    pieces = _pieces(text[:MOST_READ]) if len(text) > limit else [text]
    start = _best(matches(pieces, hit.own), hit.own, max(1, limit * len(pieces) // (2 * len(text) + 1)))
    lead = f"{inert.ELLIPSIS} " if start else ""
    return inert.cut(inert.entry(lead + " ".join(pieces[start : start + limit])[: 4 * limit]), limit)


def _sections(document: str) -> list[str]:
    sections: list[list[str]] = [[]]
    in_code = False
    for line in document.splitlines():
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        # A heading with nothing under it belongs to the next one.
        if line.startswith("#") and not in_code and any(each.strip() and each[0] != "#" for each in sections[-1]):
            sections.append([])
        sections[-1].append(line)
    return ["\n".join(lines) for lines in sections]


def _best_section(sections: list[str], hit: Hit) -> str:
    """The words of the document's own key and title hardly tell its sections apart. Those of a heading do."""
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


def matches(pieces: list[str], scores: dict[Concept, float]) -> dict[int, set[Concept]]:
    """By place, the prompt's words in those pieces that have any."""
    wanted = {term: concept for concept in scores for term in concept.forms}
    # Cutting a megabyte into words takes too long, so a cheap look for the words' beginnings comes first.
    hints = {term[: max(3, len(term) - 1)]: scores[concept] for term, concept in wanted.items()}
    rough = [sum([score for hint, score in hints.items() if hint in piece]) for piece in map(str.lower, pieces)]
    found = {}
    for at in sorted(range(len(pieces)), key=lambda at: -rough[at])[: MOST_COMPARED if wanted else 0]:
        words = [inner for word in read(pieces[at][:20_000]) for inner in (word, *word.within())]
        terms = {word.term for word in words}
        terms.update(form for word in words if word.shape == WORD for form in GERMAN_FORMS[word.spelling])
        if concepts := {wanted[term] for term in terms & wanted.keys()}:
            found[at] = concepts
    return found


def _best(found: dict[int, set[Concept]], worths: dict[Concept, float], span: int) -> int:
    """Where the run of `span` pieces starts that has the most telling words."""

    def worth(start: int) -> float:
        return sum(worths[concept] for concept in set().union(*(found.get(start + n, ()) for n in range(span))))

    return max(sorted(found), key=worth, default=0)
