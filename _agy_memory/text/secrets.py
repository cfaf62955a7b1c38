"""Finds credentials and what the user marked as private.

A secret is known by its issuer's prefix or by the name beside it, never by looking random: addresses, serial numbers
and commit hashes look random too, and people want them remembered.

Hooks run this before every prompt, so each pattern waits for a cue: a plain word without which it cannot match.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from . import lexicon
from .stems import german_stem
from .words import STOP, words_of

REDACTED, WITHHELD = "[redacted]", "[withheld]"  # the second stands for an off-the-record remark
PRIVATE, OFF_THE_RECORD = "private span", "off-the-record remark"
MOST_ECHOES = 200


class Secret:
    """`kind` is a noun for messages, such as "password"."""

    def __init__(self, kind: str, start: int, end: int) -> None:
        self.kind, self.start, self.end = kind, start, end


def find(text: str) -> list[Secret]:
    """The secrets in order, without overlaps."""
    lowered = _as_cues_are_spelt(text)
    found = [*_private_spans(text, lowered), *_off_the_record(text, lowered), *_private_keys(text)]
    for shape in _SHAPES:
        for start, end in shape.lines_in(lowered):
            matches = re.compile(shape.pattern).finditer(text, start, end)
            found += [Secret(shape.kind, *match.span("secret")) for match in matches if shape.holds(match)]
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if merged and secret.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, secret.end)
        elif text[secret.start : secret.end] != REDACTED:
            merged.append(secret)
    return merged


def redact(text: str) -> str:
    return _without(text, find(text))


def redact_exchange(prompt: str, reply: str) -> tuple[str, str]:
    """A reply may repeat a prompt's secret without the name that gave it away, or retell what was off the record."""
    found = find(prompt)
    if (prompt_left := _without(prompt, found)).endswith(WITHHELD):
        return prompt_left, ""
    echoes = dict.fromkeys(echo for secret in found for echo in _echoes(secret.kind, prompt[secret.start : secret.end]))
    reply = redact(reply)
    for echo in list(echoes)[:MOST_ECHOES]:
        if len(echo) >= 4 and echo in reply and echo not in REDACTED:
            reply = re.compile(rf"(?<!\w){re.escape(echo)}(?!\w)").sub(REDACTED, reply)
    return prompt_left, reply


def _without(text: str, secrets: list[Secret]) -> str:
    kept, done = [], 0
    for secret in secrets:
        kept += [text[done : secret.start], WITHHELD if secret.kind == OFF_THE_RECORD else REDACTED]
        done = secret.end
    return "".join(kept) + text[done:]


def _echoes(kind: str, secret: str) -> list[str]:
    if kind != PRIVATE:
        return [secret.strip("\"'`")]
    inner = re.compile(_PRIVATE_TAG).sub(" ", secret).strip()
    words = (word.strip(".,;:!?()\"'") for word in inner.split()[:MOST_ECHOES])
    return [inner, *(word for word in words if not _is_ordinary(word))]


def _as_cues_are_spelt(text: str) -> str:
    """Lower case, and ASCII for all else that a pattern takes for an ASCII letter or digit. The length stays."""
    for sign in () if text.isascii() else set(text):
        if plain := str(int(sign)) if sign.isdecimal() else _ODD_CASES.get(sign):
            text = text.replace(sign, plain)
    return text.lower()


def _lines_with(cues: tuple[str, ...], lowered: str) -> set[tuple[int, int]]:
    """Where the lines that hold a cue start and end. Finding a plain word is many times faster than any pattern."""
    lines = set()
    for cue in cues:
        end = 0
        while (place := lowered.find(cue, end)) >= 0:
            end = lowered.find("\n", place) + 1 or len(lowered)
            lines.add((lowered.rfind("\n", 0, place) + 1, end))
    return lines


def _private_keys(text: str) -> list[Secret]:
    keys = re.compile(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in text else ()
    return [Secret("private key", *key.span()) for key in keys]


def _private_spans(text: str, lowered: str) -> Iterator[Secret]:
    """They may nest, and one that is never closed runs to the end."""
    depth = start = 0
    for tag in re.compile(_PRIVATE_TAG).finditer(text) if "vate>" in lowered or "vate&gt;" in lowered else ():
        if not tag["closes"]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield Secret(PRIVATE, start, tag.end())
    if depth:
        yield Secret(PRIVATE, start, len(text))


def _off_the_record(text: str, lowered: str) -> Iterator[Secret]:
    """With a colon the request covers what follows it. Without one it may point either way, and covers all."""
    cues = ("t remember", "t store", "t save", "t memori", "t record", "the record", "merk", "speicher")
    if ("forget" in lowered[:40] or "vergiss" in lowered[:40]) and re.compile(_FORGET).match(text):
        yield Secret(OFF_THE_RECORD, 0, len(text))  # or the request itself would bring the value back
    if any(cue in lowered for cue in cues) and (request := re.compile(_KEEP_OUT).search(text)):
        yield Secret(OFF_THE_RECORD, request.start("request") if request["colon"] else 0, len(text))


def _is_ordinary(word: str) -> bool:
    """Whether it is a word of English or German, as in "the password is wrong"."""
    return word.replace("-", "").isalpha() and all(
        part.shape == STOP
        or part.spelling.endswith(("ed", "ing", "ly", "ive", "able", "ible", "less", "lich", "ig"))
        or lexicon.look_up(lexicon.ENGLISH_STEM + part.term)
        or lexicon.look_up(lexicon.GERMAN_STEM + german_stem(part.spelling))
        for whole in words_of(word)
        for part in whole.parts or [whole]
    )


def _is_literal(match: re.Match[str]) -> bool:
    """A variable, a placeholder or a type only stands for a secret."""
    return not re.compile(_STAND_IN).match(match["secret"].strip("\"'`"))


def _is_assigned(match: re.Match[str]) -> bool:
    value = match["secret"]
    is_setting = match["name"].isupper() and match["sign"] == "="
    if not _is_literal(match) or (value.isdecimal() and len(value) < 4):
        return False
    if match["name"].lower() == "key" and not re.compile(_KEY_PURPOSE).search(_ending_in_name(match)):
        return _is_random(value) and len(value) >= 20
    if is_setting or value[0] in "\"'`":
        return True
    is_last = match.string[match.end() : match.end() + 1] in "\r\n"
    is_password = match["name"].lower().startswith(("passw", "passp", "kennw"))
    return not re.compile(_EXPRESSION).fullmatch(value) and ((is_password and is_last) or not _is_ordinary(value))


def _ending_in_name(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 20, 0) : match.end("name")]


def _is_told(match: re.Match[str]) -> bool:
    value = match["secret"]
    if not _is_literal(match) or len(value) < 4 or value.startswith(("/", "~/", "./", "http")):
        return False
    if not match["name"].lower().startswith(("pass", "kennw", "pw")):
        return _is_random(value) and len(value) >= 8
    return value[0] in "\"'`" or not _is_ordinary(value)


def _is_random(value: str) -> bool:
    return any(map(str.isdecimal, value)) and any(map(str.isalpha, value))


class _Shape:
    """`pattern` is only compiled and run on the lines that hold one of the `cues`, and one of those `beside`."""

    def __init__(
        self,
        kind: str,
        cues: tuple[str, ...],
        pattern: str,
        holds: Callable[[re.Match[str]], bool] = _is_literal,
        beside: tuple[str, ...] = ("",),
    ) -> None:
        self.kind, self.cues, self.pattern, self.holds, self.beside = kind, cues, pattern, holds, beside

    def lines_in(self, lowered: str) -> list[tuple[int, int]]:
        lines = _lines_with(self.cues, lowered)
        return [line for line in lines if any(lowered.find(sign, *line) >= 0 for sign in self.beside)]


_ODD_CASES = {"İ": "i", "ı": "i", "ſ": "s"}
_PRIVATE_TAG = r"(?i)(?:<|&lt;)(?P<closes>/?)private(?:>|&gt;)"
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)"
_KEEP_OUT = r"""(?imx) (?:^|[.!?,;(]\ ?|\b(?:but|and|aber|und)\ ) (?P<request> (?:please\ |bitte\ )?
    (?: (?:don['’]?t|do\ not)\ (?:remember|memori[sz]e|store|save|record)\ (?:this|that|any\ of\ this|the\ following)
      | (?:this\ is\ )?off\ the\ record
      | (?:merke?\ dir|speichere?)\ (?:das|dies|folgendes)\ (?:bitte\ )?nicht
      | (?:das\ )?(?:bitte\ )?nicht\ (?:merken|speichern)
    )) (?:,?\ please|\ bitte)? \ ?(?: (?P<colon>:) | [.,;!)–—-] | $)"""
_FORGET = r"""(?ix) \s{0,9} (?:(?:please|bitte|can\ you|could\ you),?\ ){0,2}
    (?: forget\ (?:that|my|our|everything\ about|what\ i\ (?:said|told\ you)\ about)\ \w
      | vergiss\ (?:bitte\ )?(?:mein|unser) | vergiss(?:\ bitte)?,?\ dass ) [^.;!?\n]{0,300} [.!?\s]{0,9} \Z"""
_STAND_IN = r"""(?ix) $ | \$[{(]|\$(?-i:[A-Z_]+|[a-z_]+)$ | [<{\[(…] | %\w+%|%s | (?:\*+|x+|\.+)$ | your[-_ ]
    | (?:true|false|none|null|nil|undefined|str|string|int|bytes|bool|required|optional)$"""
_EXPRESSION = r"[A-Za-z_.]+[(\[].*|[a-z_]+(?:[._][A-Za-z_]+)+\)?|[a-z]+(?:[A-Z][a-z]{2,})+\)?|[~.]?/.*"
_KEY_PURPOSE = r"(?i)(?:api|access|secret|private|auth|app|master|signing|encryption|account|license|client)[-_ ]?key$"
_QUOTED = r""" "[^"\n]{1,500}" | '[^'\n]{1,500}' | `[^`\n]{1,500}` """
_NAME_CUES = ("pass", "pw", "secret", "token", "key", "kennwort", "credential")
_TOLD_CUES = (
    *(f"{use}{gap}{key}" for use in ("api", "access") for gap in ("", " ", "-") for key in ("key", "schlüssel")),
    *("passwor", "passphrase", "passcode", "kennwort", "pw", "token", "secret"),
)
_PREFIXES = (
    "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxs- xapp- "
    "AIza AQ. ya29. GOCSPX- hf_ npm_ pypi- gsk_ xai- pplx- SG. dop_v1_ tskey- hvs. shpat_ dckr_pat_ AGE-SECRET-KEY- eyJ"
).split()
_SHAPES = (
    _Shape(
        "token",
        tuple(prefix.lower() for prefix in _PREFIXES),
        rf"(?<![\w-])(?P<secret>(?:{'|'.join(_PREFIXES).replace('.', '[.]')})[\w.+/-]{{15,}}[\w=-]=?)",
        lambda match: _is_random(match["secret"][4:]) or not match["secret"][4:].islower(),
    ),
    _Shape("token", ("akia", "asia"), r"\b(?P<secret>A[KS]IA[A-Z0-9]{16})\b"),
    _Shape("token", (":aa",), r"(?<!\d)(?P<secret>\d{6,12}:AA[\w-]{30,})"),  # a Telegram bot's
    _Shape(
        "token", ("hooks",), r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)"
    ),
    _Shape(
        "token",
        ("bearer ", "authorization"),
        r"(?i)(?:\bbearer|authorization[\"']?: ?[\"']?(?:basic|token)) (?P<secret>[\w.~+/=-]{7,}[\w=])",
        lambda match: not _is_ordinary(match["secret"]),
    ),
    _Shape(
        "password", ("://",), r"://[^\s:/@]{0,200}:(?!\d{1,5}/)(?P<secret>[^\s\"']{1,200})@(?=[\w\[])", beside=("@",)
    ),
    _Shape(
        "password",
        ("curl ", "sshpass", "mysql", "mariadb"),
        rf"""(?x) (?: \bcurl\ [^\n]{{0,300}}?(?<=\ )(?:-u|--user)[\ =]?["']?[^\s:]{{1,100}}: | \bsshpass\ -p\ ?
            | \b(?:mysql|mariadb)\w{{0,5}}\ [^\n]{{0,200}}?(?<=\ )-p) (?P<secret>{_QUOTED}|[^\s"']+)""",
    ),
    _Shape(
        "credential",
        ("--",),
        rf"(?x) --(?:[a-z]{{1,20}}-)?(?:password|passphrase|token|secret|api-?key)\ (?P<secret>{_QUOTED}|[^\s-]\S*)",
        lambda match: _is_literal(match) and not _is_ordinary(match["secret"]),
        beside=_NAME_CUES,
    ),
    _Shape(
        "credential",
        _NAME_CUES,
        rf"""(?ix) (?P<name>passw(?:or[dt]|d)|passphrase|(?<=[_.-])(?:pass|pwd?)|\b(?:pass|pw)(?==)
            |kennwort|secret|token|key|credentials?) (?:_base|_?\d)? \\?["']? (?P<sign>\ {{0,9}}(?:=>|:=|[=:])\ {{0,9}})
            (?P<secret>{_QUOTED}|[^\s=:]\S*(?<![,;.]))""",
        _is_assigned,
        beside=("=", ":"),
    ),
    _Shape(
        "credential",
        _TOLD_CUES,
        rf"""(?ix) (?P<name>passwor[dt]|passphrase|passcode|kennwort|\bpw|token|secret
            |(?:api|access)[ -]?(?:key|schlüssel))
            (?: (?:\ (?:for|of|to|on|für|fürs|von|vom|zum|zur)(?:\ \S{{1,40}}){{1,4}}?)?
                (?:\ (?:is|was|ist|lautet|heißt|to|auf)|:) (?:\ (?:now|still|jetzt|nun|neu))? :? | (?=\ \S{{0,40}}\d) )
            \ (?P<secret>{_QUOTED}|\S+(?<![,;.?)]))""",
        _is_told,
    ),
    _Shape(
        "PIN",
        (*(f"pin{after}" for after in " -:=c0123456789"), "puk", "cvv", "cvc"),  # not "shopping"
        r"(?i)\b(?:pin|puk|cv[vc])(?:[ -]?code)?(?:(?: \w{1,20}){0,4} (?:is|ist|lautet)|[:=])? ?"
        r"(?P<secret>\d{4,8})\b(?![.-]\d)",
    ),
)
