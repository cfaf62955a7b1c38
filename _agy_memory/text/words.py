"""Cut text into words, the same way for what is stored and what is asked, and fold each to one spelling.

It uses no regular expressions: importing and compiling them would cost more than the rest of a recall.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import chain

from . import identifiers, lexicon
from .lexicon import CACHED_WORDS, stem

# Letters that Unicode does not decompose, and typographic signs.
_PLAIN_LETTERS = dict(zip("øłđðıħ’‘‐‑", "olddih''--", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th", "\xad": ""}
_SLICE = 1_000  # characters
_SPACELESS_SCRIPTS = (
    ("\u0e00", "\u0eff"),  # Thai, Lao
    ("\u3041", "\u30fa"),  # kana
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u9fff"),  # Han
    ("\uac00", "\ud7a3"),  # Hangul: it has spaces, but particles stick to the words
    ("\U00020000", "\U0003134f"),
)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(map(_unaccented, caseless(text)))


def caseless(text: str) -> str:
    """Return a text in one case and one Unicode form. In slices: Python sorts a run of accents in quadratic time."""
    from unicodedata import normalize

    return "".join([normalize("NFKC", text[at : at + _SLICE]) for at in range(0, len(text), _SLICE)]).casefold()


def accented(text: str) -> list[str]:
    """Return the words in Latin letters that have an accent, as they are written but for their case."""
    if text.isascii():
        return []
    words = "".join(char if char.isalpha() else " " for char in caseless(text)).split()
    return [word for word in words if not word.isascii() and fold(word).isascii()]


def without_umlauts(word: str) -> str:
    """Turn `muell` into `mull`, as folding does `müll`. `blue`, `shoes`, `queen` and `steuer` stay."""
    word = word.replace("ae", "a")
    cut = -2 if word.endswith(("es", "ed")) else -1
    stem, ending = word[:cut], word[cut:]
    if "oe" in stem or "ue" in stem:
        for before in "aeq":
            stem = stem.replace(before + "ue", before + "U")
        return stem.replace("oe", "o").replace("ue", "u").replace("U", "ue") + ending
    return word


def is_spaceless(char: str) -> bool:
    """Tell whether the character is of a script that does not set its words apart."""
    return char >= "\u0e00" and any(first <= char <= last for first, last in _SPACELESS_SCRIPTS)


def is_letter(char: str) -> bool:
    """Tell whether a character is a letter, a digit, or a vowel sign of an Indic script."""
    if char.isalnum() or char.isascii():
        return char.isalnum()
    from unicodedata import category

    return category(char) in ("Mn", "Mc") and char < "\u2000"


@lru_cache(CACHED_WORDS)
def _unaccented(char: str) -> str:
    from unicodedata import category, normalize

    if "\u0591" <= char <= "\u06ff" and (category(char) == "Mn" or char == "\u0640"):
        return ""  # Hebrew and Arabic are mostly written without vowel marks; the last only stretches a word
    if char >= "\u2020" or "\u0530" <= char < "\u1e00":  # in these scripts a mark makes another letter
        return char
    letters = (part for part in normalize("NFD", char) if not "\u0300" <= part <= "\u036f")
    return "".join(_PLAIN_LETTERS.get(letter, letter) for letter in letters)


WORD, STOP, PAIR, SIGN = "word", "stop", "pair", "sign"  # the other shapes are those of `identifiers`
ENGLISH, GERMAN, ROMANCE, UNKNOWN = "en", "de", "romance", ""
LONGEST = 300  # characters; anything longer is encoded data


class Word:
    """Hold a word. The index has its `term`, and its `parts` find it too: an identifier's pieces, `wi` and `fi`."""

    __slots__ = ("parts", "romance_vote", "shape", "spelling", "term", "vote")

    def __init__(self, shape: str, spelling: str, term: str, parts: tuple[Word, ...] = ()) -> None:
        self.shape, self.spelling, self.term, self.parts = shape, spelling, term, parts
        self.vote = 0  # for the text's language: 1 English, -1 German
        self.romance_vote = 0  # 1 for Spanish, Portuguese, French or Italian, -1 against

    def is_stop(self, language: str) -> bool:
        return self.shape == STOP or self.spelling in _ALSO_STOP[language]

    def within(self) -> list[Word]:
        """Return its parts, and theirs."""
        return [inner for part in self.parts for inner in (part, *part.within()) if inner.shape != STOP]


def words_of(text: str) -> list[Word]:
    chunks = text.split()
    is_worth_keeping = len(text) <= LONGEST or max(map(len, chunks), default=0) <= LONGEST
    return list(chain.from_iterable(map(_chunk if is_worth_keeping else _chunk.__wrapped__, chunks)))


def words_with_parts(text: str) -> list[Word]:
    """Return a text's words, each followed by its parts."""
    return [inner for word in words_of(text) for inner in (word, *word.within())]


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


def content_words(text: str) -> list[Word]:
    words = words_of(text)
    return without_stops(words, language_of(words))


def content_terms(text: str) -> list[str]:
    """Return the terms of a text's words in order, without stop words: enough to compare two texts."""
    return [word.term for word in content_words(text)]


@lru_cache(CACHED_WORDS)
def _chunk(chunk: str) -> tuple[Word, ...]:
    """Return the words in a run of characters without a space."""
    if chunk in ("IT", "US", "WHO"):
        return (Word(WORD, chunk.lower(), chunk.lower()),)
    folded = fold(chunk)
    if chunk.isascii() and (bare := folded.lstrip('("*[').rstrip('.,;:!?)"*]')).isalpha() and len(bare) <= LONGEST:
        return (plain_word(bare),)
    runs = "".join(map(_boundary, _without_thousands(folded))).replace("\t\t", "").split()
    words = tuple(word for run in runs for word in (_spaceless(run) if is_spaceless(run[0]) else _piece(run)))
    if chunk.isascii() or len(chunk) > LONGEST:
        return words
    # Without its accent it would be taken for a function word, and lost.
    meaningful = {fold(written): written for written in accented(chunk) if written not in lexicon.ACCENTED_STOPS}
    return tuple(
        Word(WORD, written, written) if word.is_stop(ROMANCE) and (written := meaningful.get(word.spelling)) else word
        for word in words
    )


@lru_cache(CACHED_WORDS)
def _boundary(char: str) -> str:
    """Turn punctuation into a space, and put tabs around a spaceless letter: two tabs in a row are inside a run."""
    if is_spaceless(char):
        return f"\t{char}\t"
    return char if is_letter(char) or char in identifiers.SIGNS or char == "'" else " "


def _without_thousands(text: str) -> str:
    """Remove the commas from a number. `$1,250,000` is one number, and `80,443,8080` is three."""
    first, *groups = text.strip("$€£().,;!?").partition(".")[0].split(",")
    is_number = first.isdecimal() and len(first) <= 3 and all(len(group) == 3 and group.isdecimal() for group in groups)
    return text.replace(",", "") if is_number else text


def _spaceless(run: str) -> list[Word]:
    """Return overlapping pairs of characters in place of words, and each Chinese character, which often is one."""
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
        return [plain_word(piece)]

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
    whole = plain_word("".join(part.spelling for part in parts))
    return [Word(WORD, whole.spelling, whole.term, tuple(parts))]


def _with_apostrophe(piece: str, depth: int) -> list[Word]:
    if piece in lexicon.ENGLISH_STOPS:
        return [plain_word(piece)]
    first, *others = piece.split("'")
    kept = [first] if len(first) > 1 or first == "i" else []
    kept += [part for part in others if len(part) > 2]
    return [word for part in kept for word in _piece(part, depth - 1)]


@lru_cache(CACHED_WORDS)
def plain_word(folded: str) -> Word:
    """Return the word for folded letters. It is the same object each time, so words compare by identity."""
    spelling = folded if folded in lexicon.ENGLISH_STOPS else without_umlauts(folded)
    is_english, is_german = spelling in lexicon.ENGLISH_STOPS, spelling in lexicon.GERMAN_STOPS
    is_false_friend = spelling in lexicon.FALSE_FRIENDS
    is_stop = (is_english or is_german or spelling in lexicon.OTHER_STOPS) and not is_false_friend
    word = Word(STOP, spelling, spelling) if is_stop else Word(WORD, spelling, stem(spelling))
    word.vote = -(spelling == "die") if is_false_friend else is_english - is_german
    if spelling in lexicon.ROMANCE_STOPS or spelling in lexicon.ROMANCE_ANYWHERE:
        word.romance_vote = int(not is_english and not is_german)
    elif is_stop and spelling not in lexicon.ROMANCE_FALSE_FRIENDS:
        word.romance_vote = -1
    return word


# By a text's language, the function words that are none in another.
_ALSO_STOP = {
    ENGLISH: frozenset[str](),
    UNKNOWN: frozenset[str](),
    GERMAN: lexicon.FALSE_FRIENDS,
    ROMANCE: lexicon.ROMANCE_STOPS | lexicon.ROMANCE_FALSE_FRIENDS,
}
