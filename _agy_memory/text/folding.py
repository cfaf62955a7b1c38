"""One spelling for the many ways to type a word: case, accents, width, ü and ue, ß and ss."""

from .memo import Memo

# Letters that Unicode does not decompose, and typographic signs.
_PLAIN = dict(zip("øłđðıħ’‘‐‑", "olddih''--", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th", "\xad": ""}
_SLICE = 1_000  # characters
_SPACELESS = (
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
    return caseless(text).translate(_UNACCENTED)


def caseless(text: str) -> str:
    """One case and one form of each character. In slices, for Python sorts a run of accents in quadratic time."""
    from unicodedata import normalize

    return "".join([normalize("NFKC", text[at : at + _SLICE]) for at in range(0, len(text), _SLICE)]).casefold()


def accented(text: str) -> list[str]:
    """The words in Latin letters that have an accent, as they are written but for their case."""
    if text.isascii():
        return []
    words = "".join(char if char.isalpha() else " " for char in caseless(text)).split()
    return [word for word in words if not word.isascii() and fold(word).isascii()]


def without_umlauts(word: str) -> str:
    """`muell` becomes `mull`, as `müll` does. `blue`, `shoes`, `queen` and `steuer` hold no umlaut and stay."""
    word = word.replace("ae", "a")
    cut = -2 if word.endswith(("es", "ed")) else -1
    stem, ending = word[:cut], word[cut:]
    if "oe" in stem or "ue" in stem:
        for before in "aeq":
            stem = stem.replace(before + "ue", before + "U")
        return stem.replace("oe", "o").replace("ue", "u").replace("U", "ue") + ending
    return word


def is_spaceless(char: str) -> bool:
    """Whether the character is of a script that does not set its words apart."""
    return char >= "\u0e00" and any(first <= char <= last for first, last in _SPACELESS)


def is_letter(char: str) -> bool:
    """Letters, digits, and the vowel signs that belong to them in Indic scripts."""
    if char.isalnum() or char.isascii():
        return char.isalnum()
    from unicodedata import category

    return category(char) in ("Mn", "Mc") and char < "\u2000"


def _unaccented(code: int) -> str:
    from unicodedata import category, normalize

    char = chr(code)
    if "\u0591" <= char <= "\u06ff" and (category(char) == "Mn" or char == "\u0640"):
        return ""  # Hebrew and Arabic are mostly written without vowel marks; the last only stretches a word
    if char >= "\u2020" or "\u0530" <= char < "\u1e00":  # in these scripts a mark makes another letter
        return char
    return "".join(_PLAIN.get(part, part) for part in normalize("NFD", char) if not "\u0300" <= part <= "\u036f")


_UNACCENTED = Memo(_unaccented)
