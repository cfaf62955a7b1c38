"""Cuts text into words, the same way for what is stored and what is asked.

No regular expressions: importing and compiling them would cost more than the rest of a recall.
"""

from __future__ import annotations

from itertools import chain

from . import identifiers, stopwords
from .folding import accented, fold, is_letter, is_spaceless, without_umlauts
from .memo import Memo
from .stems import stem

WORD, STOP, PAIR, SIGN = "word", "stop", "pair", "sign"  # the other shapes are those of `identifiers`
ENGLISH, GERMAN, ROMANCE, UNKNOWN = "en", "de", "romance", ""
LONGEST = 300  # characters; anything longer is encoded data


class Word:
    """`term` is what the index holds. `parts` also find it: an identifier's pieces, the halves of `wi-fi`."""

    __slots__ = ("parts", "romance_vote", "shape", "spelling", "term", "vote")

    def __init__(self, shape: str, spelling: str, term: str, parts: tuple[Word, ...] = ()) -> None:
        self.shape = shape
        self.spelling = spelling
        self.term = term
        self.parts = parts
        self.vote = 0  # for the text's language: 1 English, -1 German
        self.romance_vote = 0  # 1 for Spanish, Portuguese, French or Italian, -1 against

    def is_stop(self, language: str) -> bool:
        return self.shape == STOP or self.spelling in _ALSO_STOP[language]

    def within(self) -> list[Word]:
        """Its parts, and theirs."""
        return [inner for part in self.parts for inner in (part, *part.within()) if inner.shape != STOP]


def words_of(text: str) -> list[Word]:
    chunks = text.split()
    is_worth_keeping = len(text) <= LONGEST or max(map(len, chunks), default=0) <= LONGEST
    return list(chain.from_iterable(map(CHUNKS.__getitem__ if is_worth_keeping else _chunk, chunks)))


def language_of(words: list[Word]) -> str:
    votes = romance_votes = 0
    for word in words:
        votes += word.vote
        romance_votes += word.romance_vote
    if romance_votes >= 2 and sum([word.romance_vote for word in set(words)]) >= 2:  # not "NAS, NAS"
        return ROMANCE
    return ENGLISH if votes > 0 else GERMAN if votes < 0 else UNKNOWN


def without_stops(words: list[Word], language: str) -> list[Word]:
    also = _ALSO_STOP[language]
    kept = [word for word in words if word.shape != STOP]
    return [word for word in kept if word.spelling not in also] if also else kept


def content_terms(text: str) -> list[str]:
    """The terms of a text's words in order, without stop words: enough to compare two texts."""
    words = words_of(text)
    return [word.term for word in without_stops(words, language_of(words))]


def _chunk(chunk: str) -> tuple[Word, ...]:
    """The words in a run of characters without a space."""
    if chunk in ("IT", "US", "WHO"):
        return (Word(WORD, chunk.lower(), chunk.lower()),)
    folded = fold(chunk)
    if chunk.isascii() and (bare := folded.lstrip('("*[').rstrip('.,;:!?)"*]')).isalpha() and len(bare) <= LONGEST:
        return (PLAIN[bare],)
    runs = _without_thousands(folded).translate(_BOUNDARIES).replace("\t\t", "").split()
    words = tuple(word for run in runs for word in (_spaceless(run) if is_spaceless(run[0]) else _piece(run)))
    if chunk.isascii() or len(chunk) > LONGEST:
        return words
    # Without its accent it would be taken for a function word, and lost.
    meaningful = {fold(written): written for written in accented(chunk) if written not in stopwords.ACCENTED}
    return tuple(
        Word(WORD, written, written) if word.is_stop(ROMANCE) and (written := meaningful.get(word.spelling)) else word
        for word in words
    )


def _boundary(code: int) -> str:
    """Punctuation becomes a space. A spaceless letter gets a tab on each side: two tabs in a row are inside a run."""
    char = chr(code)
    if is_spaceless(char):
        return f"\t{char}\t"
    return char if is_letter(char) or char in identifiers.SIGNS or char == "'" else " "


def _without_thousands(text: str) -> str:
    """`$1,250,000` is one number, and `80,443,8080` is three."""
    first, *groups = text.strip("$€£().,;!?").partition(".")[0].split(",")
    is_number = first.isdecimal() and len(first) <= 3 and all(len(group) == 3 and group.isdecimal() for group in groups)
    return text.replace(",", "") if is_number else text


def _spaceless(run: str) -> list[Word]:
    """Overlapping pairs of characters stand in for words. A Chinese character is often a word of its own."""
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    signs = [char for char in run if "\u3400" <= char <= "\u9fff" or len(run) == 1]
    if "\uac00" <= run[0] <= "\ud7a3" and len(run) == 2:  # a syllable and its particle
        signs = [run[0]]
    words = [Word(STOP if all("\u3041" <= char <= "\u309f" for char in pair) else PAIR, pair, pair) for pair in pairs]
    return words + [Word(SIGN, sign, sign) for sign in signs]


def _piece(piece: str, depth: int = 4) -> list[Word]:
    if piece.isdecimal() and len(piece) <= LONGEST:
        return [Word(identifiers.NUMBER, piece, piece)]
    piece = identifiers.trim(piece.strip("'")).strip("'")
    if not piece or len(piece) > LONGEST or not depth:
        return []
    if "'" in piece:
        return _with_apostrophe(piece, depth)
    if piece.isalpha() or not any(char.isdecimal() or char in identifiers.SIGNS for char in piece):
        return [PLAIN[piece]]

    def read_all(texts: list[str]) -> list[Word]:
        return [word for text in texts for word in _piece(text, depth - 1)]

    if joined := identifiers.separate(piece):
        return read_all(joined)
    shape, term = identifiers.classify(piece)
    if shape:
        inner = [text for text in identifiers.inside(shape, term) if text != piece]
        return [Word(shape, piece, term, tuple(read_all(inner)))]
    parts = read_all(identifiers.pieces(piece))
    if len(parts) < 2:
        return parts
    whole = PLAIN["".join(part.spelling for part in parts)]
    return [Word(WORD, whole.spelling, whole.term, tuple(parts))]


def _with_apostrophe(piece: str, depth: int) -> list[Word]:
    if piece in stopwords.ENGLISH:
        return [PLAIN[piece]]
    first, *others = piece.split("'")
    kept = [first] if len(first) > 1 or first == "i" else []
    kept += [part for part in others if len(part) > 2]
    return [word for part in kept for word in _piece(part, depth - 1)]


def _plain(folded: str) -> Word:
    spelling = folded if folded in stopwords.ENGLISH else without_umlauts(folded)
    is_english, is_german = spelling in stopwords.ENGLISH, spelling in stopwords.GERMAN
    is_false_friend = spelling in stopwords.FALSE_FRIENDS
    is_stop = (is_english or is_german or spelling in stopwords.OTHER) and not is_false_friend
    word = Word(STOP, spelling, spelling) if is_stop else Word(WORD, spelling, stem(spelling))
    word.vote = -(spelling == "die") if is_false_friend else is_english - is_german
    if spelling in stopwords.ROMANCE or spelling in stopwords.ROMANCE_ANYWHERE:
        word.romance_vote = int(not is_english and not is_german)
    elif is_stop and spelling not in stopwords.ROMANCE_FALSE_FRIENDS:
        word.romance_vote = -1
    return word


# By a text's language, the function words that are none in another.
_ALSO_STOP = {
    ENGLISH: frozenset[str](),
    UNKNOWN: frozenset[str](),
    GERMAN: stopwords.FALSE_FRIENDS,
    ROMANCE: stopwords.ROMANCE | stopwords.ROMANCE_FALSE_FRIENDS,
}
_BOUNDARIES = Memo(_boundary)
CHUNKS = Memo(_chunk)
PLAIN = Memo(_plain)
