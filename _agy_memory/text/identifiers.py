"""Recognise what must match as a whole: addresses, paths, versions and codes. All functions take folded text."""

from __future__ import annotations

from collections.abc import Sequence

from .lexicon import word_set

IP, MAC, VERSION, PATH, URL, MAIL, CODE, NAME, NUMBER = "ip mac version path url mail code name number".split()
# One character off makes these another thing. A NAME (`node.js`, `c++`) or a NUMBER is often just a word.
EXACT_SHAPES = frozenset((IP, MAC, VERSION, PATH, URL, MAIL, CODE))

VALUE_SHAPES = EXACT_SHAPES | {NUMBER}
ADDRESSES = (IP, MAC, MAIL)
SIGNS = "._-:/@#+~%"  # what may stand inside an identifier

_HEX = frozenset("0123456789abcdef")
_SIGNS_TO_SPACES = str.maketrans(SIGNS, " " * len(SIGNS))
_DIGITS = "0123456789"
_PHONE_DIGITS = 9

_PHONE = r"(?<![\w.:/-])(?:\(?[+0]\d[\d /().-]{5,20}|\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{3})\d(?![\w:]|[./-]\d)"
# The usual ends of a host's name. Those that end files' names or a program's dotted names as often are left out.
_DOMAINS = word_set("com org net edu gov io dev cloud de ch uk fr nl eu local lan home internal corp example")


def trim(piece: str) -> str:
    """Strip the sentence's punctuation, but not that of `.env`, `/etc`, `c++`, `c#` and `::1`."""
    piece = piece.lstrip("-_@#+%")
    if piece.startswith(("..", ":")) and not piece.startswith(("../", "::")):
        piece = piece.lstrip(".:")
    core = piece.rstrip(SIGNS)
    tail = piece[len(core) :]
    return core + next((sign for sign in ("++", "#") if tail.startswith(sign) and 0 < len(core) <= 9), "")


def pieces(identifier: str) -> list[str]:
    return identifier.translate(_SIGNS_TO_SPACES).split()


def separate(piece: str) -> list[str]:
    """Return the parts of a piece whose parts count alone: `host:8080`, `root@10.0.0.5`, `tcp/443`, `a/b`."""
    if "://" in piece or _mac(piece) or _ipv6(piece.partition("/")[0]):
        return []
    if "@" in piece and not _is_mail(piece):
        return piece.split("@")
    if ":" in piece and not piece.replace(":", "").isdecimal():
        return piece.split(":")
    first, _, second = piece.partition("/")
    if first.isalnum() and second.isalnum() and not (first + second).isdecimal():
        return [first, second]
    return []


def classify(piece: str) -> tuple[str, str]:
    """Return the shape and the one spelling of a trimmed piece; no shape if it is plain words, as `well-known` is."""
    address, slash, mask = piece.partition("/")
    if piece.isdecimal():
        return NUMBER, piece
    if "://" in piece:
        return URL, piece.partition("://")[2].rpartition("@")[2].removeprefix("www.")
    if mac := _mac(piece):
        return MAC, mac
    if (not slash or mask.isdecimal()) and (ip := _ipv4(address) or _ipv6(address)):
        return IP, ip + slash + mask
    if "@" in piece:
        return MAIL, piece
    if slash and not piece.replace("/", "").isdecimal():
        return (URL, piece.removeprefix("www.")) if "." in address.strip(".") else (PATH, piece)
    return _classify_code(piece)


def inside(shape: str, term: str) -> list[str]:
    """Return the smaller wholes and words that an identifier is also found by."""
    if shape == URL:
        host, _, path = term.partition("/")
        return [*host.split(":"), f"/{path}"]
    if shape == MAIL:
        return term.split("@")
    if shape == PATH:
        return [segment for segment in term.split("/") if segment != term]
    if shape == IP and "/" in term:
        return [term.partition("/")[0]]
    if term.isalnum():  # `5k` and `rtx4090` are found by their number too
        letters = term.strip(_DIGITS)
        return [part for part in (*term.split(letters), letters) if len(part) > 1] if letters.isalpha() else []
    return [] if term.endswith(("+", "#")) else pieces(term)


def is_address(term: str) -> bool:
    """Tell whether a term names one machine or mailbox in the world: an IP, MAC or e-mail address, or a host's name."""
    labels = term.split(".")
    is_host = len(labels) > 2 and labels[-1] in _DOMAINS and all(label.replace("-", "").isalnum() for label in labels)
    return is_host or (not term.isalpha() and classify(term)[0] in ADDRESSES)


def phone_numbers(text: str) -> list[str]:
    """Return the last digits of each phone number, which are the same in any spacing and with any prefix."""
    import re

    numbers = ("".join(filter(str.isdecimal, each)) for each in re.findall(_PHONE, text) if not _ipv4(each))
    return [digits[-_PHONE_DIGITS:] for digits in numbers if _PHONE_DIGITS <= len(digits) <= 15]


def are_twins(one: str, other: str) -> bool:
    """Tell whether one identifier is a wrong answer to a question about the other: of its sort, or much like it."""
    shape = classify(one)[0]
    if shape in (IP, MAC, VERSION, NUMBER) and shape == classify(other)[0]:
        return other not in (one, *inside(shape, one)) and one not in inside(shape, other)
    return look_alike(one, other, 0.5)


def look_alike(one: str, other: str, share: float = 0.7) -> bool:
    """Tell whether two different identifiers of one shape agree in this share of their characters, at their ends."""
    alike = common_start(one, other) + common_start(one[::-1], other[::-1])
    shorter, longer = sorted((len(one), len(other)))
    is_near = max(2, share * longer) <= min(alike, shorter) or (shorter > 3 and sorted(one) == sorted(other))
    return is_near and one != other and classify(one)[0] == classify(other)[0]


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many characters or words two sequences have in common at their start."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _classify_code(piece: str) -> tuple[str, str]:
    parts = pieces(piece)
    if piece.startswith(".") and parts and parts[0].isdecimal():
        return "", piece  # `.150` is a fragment
    if (bare := piece.removeprefix("v"))[:1].isdecimal() and "." in bare:
        is_version = bare.count(".") > 1 or bare != piece
        return (VERSION if is_version else NUMBER), bare
    has_digit = any(char in _DIGITS for char in piece)
    if "_" in piece or (has_digit and not _is_measure(piece, parts)):
        return CODE, piece
    if has_digit or piece.endswith(("+", "#")) or "." in piece:
        return NAME, piece
    return "", piece


def _is_measure(piece: str, parts: list[str]) -> bool:
    """Tell whether a piece holds digits and yet names nothing, like `5k`, `27th`, `10:30` and `3-day`."""
    if ":" in piece or "/" in piece or (piece.replace("-", "").isdecimal() and len(piece) < 7):
        return True
    return all(part.isalpha() for part in (parts[0].lstrip(_DIGITS) or "x", *parts[1:])) and piece[0] in _DIGITS


def _is_mail(piece: str) -> bool:
    domain = piece.partition("@")[2]
    return piece.count("@") == 1 and "." in domain and domain.rpartition(".")[2].isalpha()


def _ipv4(text: str) -> str:
    octets = text.split(".")
    if len(octets) == 4 and all(octet.isdecimal() and len(octet) <= 3 and int(octet) < 256 for octet in octets):
        return ".".join(str(int(octet)) for octet in octets)
    return ""


def _ipv6(text: str) -> str:
    """Return all eight groups, without leading zeros."""
    if text.count(":") < 2:
        return ""
    head, gap, tail = text.partition("%")[0].partition("::")
    before, after = head.split(":") if head else [], tail.split(":") if tail else []
    groups = before + ["0"] * (8 - len(before) - len(after) if gap else 0) + after
    if len(groups) == 8 and all(0 < len(group) <= 4 and _HEX.issuperset(group) for group in groups):
        return ":".join(group.lstrip("0") or "0" for group in groups)
    return ""


def _mac(text: str) -> str:
    if not 12 <= len(text) <= 17:
        return ""
    groups = pieces(text)
    digits = "".join(groups)
    if len(digits) != 12 or not _HEX.issuperset(digits) or {len(group) for group in groups} not in ({2}, {4}, {12}):
        return ""
    if digits.isdecimal() and len(groups) < 6:  # more likely a phone or account number
        return ""
    return ":".join(digits[start : start + 2] for start in range(0, 12, 2))
