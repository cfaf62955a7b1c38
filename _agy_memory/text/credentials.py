"""Find credentials: a value beside a name that says secret, a command's password, or a token that looks random.

Hooks run this before every prompt, so each pattern waits for a cue: a plain word without which it cannot match.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from . import lexicon
from .lexicon import german_stem, word_set
from .words import STOP, words_of

Span = tuple[str, int, int]  # a noun for messages, such as "password", and where it starts and ends

PASSWORD, TOKEN, PIN = "password", "token", "PIN"
LOGIN, KEY = "credential", "key"  # these names have other meanings too, so their values must look the part
REACH = 14  # words between a name and its value
SHORTEST_RANDOM, LONGEST_RANDOM = 20, 400  # characters; anything longer is encoded data

# By what they name, the words that say secret. In all but English they may be inflected.
_NAMES = {
    PASSWORD: r"""(?:pass(?:word|wd|phrase|code)s?|(?:(?<=[_.-])|(?<=db)|(?<=root|bind)|(?<=store|admin)|(?<=require))
        (?:pass|pwd?)|(?-i:(?<=[a-z])P(?:ass|wd?))|\b(?:pwd?|psk|mdp))(?-i:(?![a-z]))|identified(?:\ with\ \w+)?\ by
        |(?:pass|kenn)w[oö]rt(?:e?s|er)?(?-i:(?![a-z]))|zugangscode|contrase[ñn]a|senha|palavra-passe
        |mot\ de\ passe|wachtwoord|hasł
        |l[öo]senord|adgangskode|passord|salasana|heslo|jelszó|şifre|\bparola|парол|密[码碼]|口令|パスワード|비밀번호|비번|암호
        |kata\ sandi|(?<=to-)securestring""",
    PIN: r"(?<![a-z])(?:pin(?:\ ?code)?|puk|cv[vc])(?![a-z])|\bпин|暗証番号",
    TOKEN: r"""(?:secrets?|token|bearer|authorization|(?:api|access|secret|private|auth|app|master|signing|encryption
        |account|licen[sc]e|client|admin|shared|subscription)[-_ ]?key)(?-i:(?![a-z]))|api[ -]?schlüssel|geheimnis
        |secreto|segre[dt]o|jeton|токен|секрет|密钥|金鑰|令牌|トークン|シークレット|토큰""",
    LOGIN: r"(?:\bpass|credentials?|creds|log[-\ ]?in|auth|connect(?:ion)?(?=\()|\bclave|zugangsdaten)(?-i:(?![a-z]))",
    KEY: r"(?:keys?|cookie)(?-i:(?![a-z]))|schlüssel|\b(?:chave|chiave|clé|clef)|sleutel|klucz|anahtar|ключ|キー|키",
}
_NAME_CUES = ["log in", "mot de passe", "kata sandi"]  # how each name, or its last word, begins
_NAME_CUES += """pass pw psk mdp identified kennw zugangs contrase senha wachtw hasł lösenord losenord
    adgangs salasana heslo palavra- jelszó şifre parola парол 密 口令 パスワード 비밀번호 비번 암호
    securestring pin puk cvv cvc пин 暗証 secret token bearer auth key schlüssel geheim segre jeton токен
    секрет 金鑰 令牌 トークン シークレット 토큰 cred login log-in cookie connect chave chiave clave clé clef
    sleutel klucz anahtar ключ キー 키""".split()
_HARMLESS_WORDS = tuple("passes passed passing ping authen authorit connected connecting keyboard keyword".split())
_PASSING = ("tests pass ", "tests pass.", "tests pass,", "tests pass\n")
_LONGEST_FIRST_WORD = len("subscription ")
_NAME = "(?ix)(?:{})".format("|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items()))
_NAME += r"(?=(?P<suffix>(?:[a-zà-ɏа-я]|[_.-](?=[a-z])|_?\d\d?(?!\w)){0,40})"
_NAME += r"""(?P<closed>[\\"'`*\])\[]{1,4}(?![\w$])|))"""
# A name that ends like this only says something about a secret.
_ABOUT = r"""(?ix)(?:file|path|dir|ur[li]|endpoint|name|(?-i:[_.-]id|I[dD])s?|len(?:gth)?|size|ttl|expir\w+|count|limit
    |type|header|env|field|var|usage|budget|hash|policy|prefix|label|error|required|min|max|timeout|enabled|ref|mode
    |method|provider|host|user|version|stdin)$"""
_QUOTED = r"""(?<!\w\w)(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|`[^`\s]{1,500}`|[“„«「][^“”»」\n]{1,500}[“”»」])"""
_SPACELESS = r"\u3000-\u9fff\uac00-\ud7af\uff00-\uff0f\uff1a-\uff20"
_INSIDE = rf"""(?![;,&][\w ]{{1,30}}=)[^\s"'`<>|\\{_SPACELESS}]"""
_WORD = rf"{_QUOTED}|(?![=:*(,;\])}}?–—→-])(?:(?i:value|default|content)(?==)|(?:{_INSIDE}){{1,2000}})"
_UNBROKEN_RUN = rf"(?:{_INSIDE})*"
MOST_IN_A_RUN = 8  # names
# Plain words in a row, as in "correct horse battery staple" or "sunny-river-lamp".
_LETTERS = r"[^\W\d_]{3,}"
_PHRASE = rf"(?m){_LETTERS}(?:(?: {_LETTERS}){{3,9}}(?=[.,;!)]|\r?$)|(?:-{_LETTERS}){{2,9}}(?![\w/-]|\.\w))"
# Words for "is", and what follows "changed".
_COPULAS = word_set("is was ist lautet heißt to auf es é è est era jest är er je это будет")
# These may stand between a name and its value without loosening the tie.
_LINKS = word_set(
    "value default content str string text now still new jetzt nun neu basic bearer token b strong code td"
)
_WHOSE = word_set(
    "for of to on für fürs von vom zum zur der des de del do da du di della para pour per van voor от для"
)
_STAND_IN = r"""(?ix) $ | \$[{(]|\$(?-i:[A-Z_]+|[a-z_]+[A-Za-z]*)$ | [<{\[(…] | %\w+%|%s | .{0,12}(?:\*{3}|x{4}|\.{3}|…)
    | your[-_ ]
    | (?:true|false|none|null|nil|undefined|str|string|int|bytes|bool\w*|number|required|optional|redacted)\W*$"""
_CODE = r"[A-Za-z_.$!?]+[(\[].*|[A-Za-z_$]+(?:[._?]+[A-Za-z_]+)+\W*|[A-Za-z][a-z]*(?:[A-Z]+[a-z]{2,})+[A-Z]*\W*"
_PLACE = r"""(?x)(?:[~.@]{0,2}|\$\w+)/.*|\.\w+|\d{4}-\d\d-\d\dT.*|\w+://.*|[\w./@-]+\.[a-z]{2,5}(?:[:/].*)?
    |[\d.:/,-]+[.:/,-]\d+|(?:[a-z.-]+/)+[\w.-]*"""
# Commands, and the option after which each takes a password.
_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7z[az]?|(?:un)?rar": r"-p",
    r"sshpass|mongo\w*|\w+\ login|rabbitmqadmin|cqlsh|rdesktop|evil-winrm": r"-p\ ?",
    r"security\ \S*keychain": r"-p\ ",
    r"gh\ secret\ set": r"(?:--body[\ =]|-b\ ?)",
    r"xfreerdp": r"/p:",
    r"redis-cli|valkey-cli": r"-a\ ",
    r"ldap\w+|security\ add-\S+": r"-w\ ",
    r"(?:un)?zip|ipmitool|sqlcmd|bcp|mosquitto_[ps]ub": r"-P\ ?",
    r"openssl": r"(?:-k\ |-pass\w*\ pass:)",
    r"ssh-keygen": r"-[NP]\ ",
    r"curl|https?|lftp|smbclient|rpcclient": r"""(?:-[uUa]\ ?|--(?:proxy-)?user[\ =])["']?[^\s:%,]{1,100}[:%,]""",
    r"htpasswd|mosquitto_passwd": r"-\w*b\w*\ (?:-\w\ )?\S+\ \S+\ ",
}
_OPTION_CUES = """mysql mariadb 7z rar sshpass mongo login rabbitmq cqlsh rdp rdesktop winrm -cli ldap security zip ipmi
    sqlcmd bcp mosquitto ssl keygen curl http lftp client passwd secret""".split()
_ARGUMENT = rf"""(?P<secret>{_QUOTED}|[^\s"'-][^\s"']*)"""
# Each has its cues, and its pattern with the `secret`. The last is that of the options.
_SETTINGS = (
    (["://"], r"://[^\s:/@]{0,200}:(?!\d{1,5}[/?#])(?P<secret>[^\s\"']{1,200})@(?=[\w\[])"),
    (["@tcp("], r"\w:(?P<secret>[^\s\"':]{1,200})@tcp\("),
    (["auth"], rf"(?i:auth)\w* ?(?:[=:] ?)?[(\[](?:{_QUOTED}|\w+), ?(?P<secret>{_QUOTED})[)\]]"),
    (["<<<"], rf"(?:sudo -\w*S|passw|--with-token).{{0,200}}<<< ?{_ARGUMENT}"),
    (["hooks"], r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)"),
    (
        ["echo", "printf"],
        rf"""(?x) \b(?:echo|printf)\ (?:-n\ |["']%s(?:\\n)?["']\ )?(?:["']?\w+:(?=.*chpasswd))? {_ARGUMENT}["']?\ *\|
        (?=.{{0,200}}(?:sudo\ -\w*S|passw|passphrase|token|secret|login|cryptsetup))""",
    ),
    (
        _OPTION_CUES,
        "(?x)(?:{}){}".format(
            "|".join(rf"\b(?:{names})(?=\ )[^|;&\n]{{0,300}}?\ {option}" for names, option in _OPTIONS.items()),
            _ARGUMENT,
        ),
    ),
)
_RUN = rf"[A-Za-z0-9_.+/:-]{{{SHORTEST_RANDOM},}}=?=?"

_READABLE = r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{2,}|[A-Z]{4,}(?=_)|(?<=_)[A-Z]{4,}|[-_./:]|(?<!\d)\d{4,8}(?![a-zA-Z\d])"
_UNBROKEN = b" " * 33 + b"x" * 223  # a table that leaves of a text only where its spaces are
# Issuers' prefixes, by which a token is known even where it does not look random enough.
_ISSUED = r"""(?x) (?<![\w-]) (?: (?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[bpas]-|xapp-
    |AIza|AQ\.|ya29\.|GOCSPX-|hf_|npm_|pypi-|gsk_|xai-|pplx-|SG\.|dop_v1_|tskey-|hvs\.|shpat_|dckr_pat_
    |AGE-SECRET-KEY-|eyJ)
    (?=[\w.+/-]*[A-Z\d])[\w.+/-]{15,}[\w=-]=? | A[KS]IA[A-Z0-9]{16}\b ) | (?<!\d)\d{6,12}:AA[\w-]{30,}"""
# What stands before a hash, an identifier or a public key.
_HARMLESS = (
    r"""(?i)(?:base64,|ssh-\w+ |nistp\d+ |public\W?key\W+|(?:id|hash|sha\d*|commit|digest|nonce|etag: W)s?\W{1,5})$"""
)
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)"


def find(text: str) -> Iterator[Span]:
    """Yield the credentials in a text. They come in no order, and may overlap."""
    text = text.replace("\\\n", "  ")  # a continued line is one line
    lowered = _lowered(text)
    if "PRIVATE KEY" in text:
        yield from (("private key", *key.span()) for key in re.compile(_PRIVATE_KEY).finditer(text))
    run_end = names_in_run = 0
    for name, start, end in _names(text, lowered):
        if name.start() >= run_end:
            run, names_in_run = re.compile(_UNBROKEN_RUN).match(text, name.end()), 0
            run_end = run.end() if run else 0
        # Each name would have the rest of the run judged as its value. Nothing harmless has so many in one word.
        if (names_in_run := names_in_run + 1) == MOST_IN_A_RUN:
            yield PASSWORD, name.end(), run_end
        elif names_in_run < MOST_IN_A_RUN and not (name["suffix"] and re.compile(_ABOUT).search(name["suffix"])):
            kind = next(kind for kind in _NAMES if name[kind])
            yield from _after(name, kind)
            yield from _before(name, kind, start)
            yield from _below(name, kind, start, end) if end - start < 300 else ()
    for cues, pattern in _SETTINGS if " -" in text or " /p" in text else _SETTINGS[:-1]:
        for start, end in _lines_with(cues, lowered):
            matches = re.compile(pattern).finditer(text, start, end)
            yield from ((PASSWORD, *it.span("secret")) for it in matches if _is_literal(_bare(it["secret"])))
    shapes, end = f"{text} ".encode("ascii", "replace").translate(_UNBROKEN), 0
    while (start := shapes.find(b"x" * SHORTEST_RANDOM, end)) >= 0:  # many times faster than the pattern
        end = shapes.find(b" ", start)
        yield from _tokens(text, start, end)


def is_ordinary(word: str) -> bool:
    """Tell whether it is a word of English or German, as in "the password is wrong"."""
    return word.replace("-", "").isalpha() and all(
        part.shape == STOP
        or part.spelling.endswith(("ed", "ing", "ly", "ive", "able", "ible", "less", "lich", "ig"))
        or lexicon.is_english(part.term)
        or lexicon.look_up(lexicon.GERMAN_STEM + german_stem(part.spelling))
        for whole in words_of(word)
        for part in whole.parts or [whole]
    )


def _lowered(text: str) -> str:
    """Return a text of the same length in lower case, with ASCII for all that a pattern takes for an ASCII letter."""
    return text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()


def _names(text: str, lowered: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Yield the names that say secret, each with the start and the end of its line."""
    done = start = end = 0
    for place in sorted(_places(_NAME_CUES, lowered)):
        # Most cues are part of a word, like "pin" in "shopping".
        if place >= done and not _is_harmless_word(lowered, place) and re.compile(_NAME).match(text, place):
            start, end = (start, end) if place < end else _line_at(place, lowered)
            if name := re.compile(_NAME).search(text, max(place - _LONGEST_FIRST_WORD, start, done), end):
                done = name.end()
                yield name, start, end


def _is_harmless_word(lowered: str, place: int) -> bool:
    """Tell, without the pattern that takes so long to compile, that a cue begins an everyday word such as "passes"."""
    return lowered.startswith(_HARMLESS_WORDS, place) or lowered.startswith(_PASSING, max(place - 6, 0))


def _lines_with(cues: list[str], lowered: str) -> Iterator[tuple[int, int]]:
    end = 0
    for place in sorted(_places(cues, lowered)):
        if place >= end:
            start, end = _line_at(place, lowered)
            yield start, end


def _places(cues: list[str], lowered: str) -> Iterator[int]:
    """Yield where the cues stand. Finding a plain word is many times faster than any pattern."""
    for cue in filter(lowered.__contains__, cues):
        place = -1
        while (place := lowered.find(cue, place + 1)) >= 0:
            yield place


def _line_at(place: int, text: str) -> tuple[int, int]:
    return text.rfind("\n", 0, place) + 1, text.find("\n", place) + 1 or len(text)


def _after(name: re.Match[str], kind: str) -> Iterator[Span]:
    """Yield the values that follow a name. The closer a sign or a verb ties one to it, the less odd it has to look."""
    text, done, passed, tie = name.string, name.end("closed"), list[str](), ""
    for word in islice(re.compile(_WORD).finditer(text, done, done + 2_500), REACH):
        gap, value, done = text[done : word.start()], word[0], word.end()
        plain = value.lower().rstrip(":")
        is_last = not text[done : done + 1].strip("\r\n")
        if "\n" in gap and not (plain in ("value", "default") or (is_last and not passed and _is_odd(_bare(value)))):
            return
        if plain in ("s", "’s") and not passed and gap in ("'", ""):  # "the password's …"
            plain = "is"
        is_call = name["closed"] and "," in gap and not passed
        tie = "=" if "=" in gap or is_call else ":" if set(gap) & set(":>|：→\t是は는은") else tie
        if plain in _COPULAS or (plain in _LINKS and "=" not in gap):
            tie = tie or (":" if value.endswith(":") else "is" * (plain in _COPULAS))
            continue
        is_tied = not passed or (passed[0] in _WHOSE and bool(tie))
        if is_tied and tie and kind == PASSWORD and (phrase := _phrase_at(text, word.start())):
            yield kind, word.start(), word.start() + len(phrase)
            return
        value = value if value[0] in "\"'`“„«「" else value.rstrip(".,;:?)]}*")
        if value and _is_value(value, kind, (tie or " ") if is_tied else "", name, is_last=is_last):
            if is_tied or not re.compile(_HARMLESS).search(text, max(word.start() - 20, 0), word.start()):
                yield kind, word.start(), word.start() + len(value)
                may_be_the_user = text.startswith(",", done) and sum(map(str.isdecimal, value)) <= 3
                if not may_be_the_user:
                    return
        elif word[0].endswith((".", "?", "!", ";")) and not text[done : done + 1].strip():
            return
        passed.append(plain)
        tie = ":" if word[0].endswith(":") else ""


def _phrase_at(text: str, start: int) -> str:
    """Return the passphrase that starts here, if any. A remark has stop words, or opens with a verb or an adverb."""
    phrase = match[0] if (match := re.compile(_PHRASE).match(text, start)) else ""
    words = phrase.replace("-", " ").split()
    is_remark = any(word.shape == STOP for word in words_of(" ".join(words)))
    is_remark |= bool(re.compile(r"\w{2,}(?:ed|ing|ly) ").match(phrase))
    return "" if is_remark or any(map(re.compile(_NAME).match, words)) else phrase


def _before(name: re.Match[str], kind: str, start: int) -> Iterator[Span]:
    """Yield a value that stands before its name, as in "use hunter22 as the password"."""
    pattern = rf"(?P<secret>{_QUOTED}|(?<!\S)\S+) (?:is|as|for|ist|als|es|como|est|comme) (?:[^\s.,]+ ){{0,3}}\w*$"
    match = re.compile(pattern).search(name.string, max(start, name.start() - 150), name.start())
    if match and _is_value(match["secret"], kind, "", name):
        yield kind, *match.span("secret")


def _below(name: re.Match[str], kind: str, start: int, end: int) -> Iterator[Span]:
    """Yield the cells of a table's column that has the name for its heading."""
    text, heading = name.string, name.string[start:end]
    separator = next((sign for sign in "|\t;," if sign in heading), "")
    if not separator or any(len(cell.split()) > 3 or set(cell) & set("=({:") for cell in heading.split(separator)):
        return
    column, width = text.count(separator, start, name.start()), heading.count(separator) + 1
    while len(cells := text[end : (after := text.find("\n", end) + 1 or len(text))].split(separator)) == width:
        value = cells[column].strip()
        if value.strip("-: ") and _is_value(value, kind, ":", name):
            at = end + sum(len(cell) + 1 for cell in cells[:column]) + cells[column].find(value)
            yield kind, at, at + len(value)
        end = after


def _is_value(written: str, kind: str, tie: str, name: re.Match[str], *, is_last: bool = False) -> bool:
    """Tell whether a word is a name's secret. Their `tie` is "=", ":", "is", a space, or empty if words intervene."""
    value = _bare(written)
    if kind == PIN:
        return bool(tie) and value.isdecimal() and 4 <= len(value) <= 8
    if len(value) < 4 or not _is_literal(value) or re.compile(_PLACE).fullmatch(value):
        return False
    if len(value) >= SHORTEST_RANDOM and (_looks_random(value) or re.compile(r"(?i)[0-9a-f]+").fullmatch(value)):
        return True
    if kind == KEY or (kind == TOKEN and not tie):
        return False
    if kind == LOGIN or not tie:
        return len(value) >= 8 and _is_odd(value)
    is_quoted = value != written and not (written[0] == "`" and re.compile(_CODE).fullmatch(value))
    if tie in "=:" and (is_quoted or (tie == "=" and name[0].isupper())) and not value.isdecimal():
        # "Password is required" and "test-token" speak of a secret, and are none.
        is_reference = not is_quoted and re.compile(r"[A-Z_]+|.*[(\[].*|\w+\.[\w.!]+").fullmatch(value)
        return _is_odd(value) or not (is_reference or re.compile(_NAME).search(value))
    if kind == TOKEN:
        return _is_odd(value) and len(value) >= (6 if tie in "=:" else 8)
    if re.compile(_CODE).fullmatch(value) or (re.compile(_NAME).match(value) and not _is_odd(value)):
        return False
    if tie == " ":
        is_whole = is_last or name.string.endswith("--", 0, name.start())
        return is_quoted or _is_odd(value) or value.isdecimal() or (is_whole and not is_ordinary(value))
    return is_quoted or not is_ordinary(value) or (is_last and tie != "is")


def _tokens(text: str, first: int, last: int) -> Iterator[Span]:
    """Yield the tokens in a part of the text that are known by their prefix, or look random."""
    for run in re.compile(_RUN).finditer(text, first, last):
        if issued := re.compile(_ISSUED).search(text, *run.span()):
            yield TOKEN, *issued.span()
        elif not (value := run[0].rstrip(".:")).startswith(("sha", "SHA", "h1:")) and "://" not in value:
            value = value.rpartition(":")[2]
            start = run.start() + run[0].rfind(value)
            is_token = SHORTEST_RANDOM <= len(value) <= LONGEST_RANDOM and _looks_random(value)
            is_token = is_token and not (re.fullmatch(_PLACE, value) or re.search("/[a-z]{3,}/", value))
            if is_token and not re.compile(_HARMLESS).search(text, max(start - 20, 0), start):
                yield TOKEN, start, start + len(value)


def _looks_random(value: str) -> bool:
    """Tell whether it mixes letters and digits without being made of words, and is no hash, UUID or time."""
    if not any(map(str.isdecimal, value)) or " " in value or value.isupper():
        return False
    if value.islower() or not any(map(str.isalpha, value)):
        return bool(re.compile(r"(?=.*[g-z].*[g-z])(?=(?:.*?[a-z]\d){3})[a-z\d]{28,}").fullmatch(value))
    changes = len(re.compile(r"[a-z](?=\d?[A-Z])|[A-Z](?=\d?[a-z])").findall(value))
    readable = [word for word in re.findall(_READABLE, value) if not re.compile("[^aeiouy\\d]{4}").search(word.lower())]
    return changes >= 3 and sum(map(len, readable)) < 0.6 * len(value)


def _is_odd(value: str) -> bool:
    """Tell whether it looks like a password, and like no word or name in code."""
    pattern = r"(?=.*[^\W\d_])(?=.*(?:\d.*\d|[a-z]\d(?:[a-z]|$)|\w[!@#$%^&*+~]\w))[^\s(){}\[\]=]+=*"
    return bool(re.compile(pattern).fullmatch(value))


def _is_literal(value: str) -> bool:
    """Tell whether a value is spelled out. A variable, a placeholder or a type only stands for a secret."""
    return not re.compile(_STAND_IN).match(value)


def _bare(value: str) -> str:
    return value.strip("\"'`“”„«»「」")
