"""Find what the user typed in a message, and in that what they ask in so many words to be kept or dropped."""

from __future__ import annotations

import re

from . import advice, sentences
from .cues import Phrases, spellings_of, without_time_stamp
from .lexicon import word_set
from .secrets import REDACTED

# The sorts of statement. A VALUE only counts for a subject that is stored, and DONE only for an open todo.
FACT, RULE, TODO, TAKING_BACK, DONE, VALUE = "fact", "rule", "todo", "taking back", "done", "value"

LONGEST_TYPED = 2_000  # characters; of a longer message only a short first paragraph counts as typed
LONGEST_SENTENCE = 400
LONGEST_REMARK = 16  # words of a sentence that only gives a value

_FENCED = r'(?s)(```|~~~|""").*?(?:\1|\Z)|<(\w{1,30})>(?=\n).{0,2000}?</\2>'
_QUOTATION = r'"[^"]{1,2000}"|[“„][^“”„]{1,2000}[”“]|[«»][^«»]{1,2000}[«»]'
_NOT_PROSE = ("    ", "\t", ">", "$", "|", "<", "{", "//", "/*")
_PASTE_STARTS = ("# ", "## ", "### ", "---", "From: ", "Subject: ", "Von: ", "Dear ", "➜", "❯", "⎿", "⏺", "│", "╭")
# After one of these, the rest of a message is somebody else's text.
_INTRODUCES = Phrases("""
    what does this, what is this, summarize, summarise, translate, proofread, rewrite, the following, here is, here's,
    heres, this page, this mail, this email, this text, this article, this message, wrote, writes, says, said,
    was bedeutet, ubersetze, fasse, folgende, folgenden, hier ist, schreibt
""")

# These are spelt as `words_of` folds them.
_REMEMBER = """
    remember that, remember this, remember, keep in mind that, keep in mind, don't forget that, dont forget that,
    merk dir, merke dir, denk daran, denk dran, recurda que, recurda, lembrese, lembra, souvienstoi, retiens,
    ricordati, ricorda
"""
_REMEMBERS, _REMEMBERS_UNSPACED = Phrases(_REMEMBER), ("记住", "記住", "覚えて")
_REMINDS = Phrases("remind me, erinnere mich, erinner mich, todo")
_RECALLS = word_set("when how what where which who why whether if again")  # "remind me what …" asks
_POLITE = Phrases("can you, could you, will you, kannst du")
_ALWAYS = Phrases("always, never, don't ever, immer, nie, niemals")
_ALWAYS_AFTER_A_VERB = Phrases("siempre, nunca, sempre, toujours, jamais, usare mai, fare mai")
_ALWAYS_UNSPACED = ("以后", "永远", "总是", "常に")
_EXCEPTS = Phrases("except, unless, ausser")
_FROM_NOW_ON = Phrases("from now on, going forward, ab jetzt, ab sofort, kunftig, in zukunft")
_TAKES_BACK = Phrases("""
    stop, no longer, anymore, any more, you can, you may, fine to, no need to, don't always, forget the rule,
    nicht mehr, hor auf, du darfst, du kannst
""")
_IS_DONE = Phrases("done, finished, erledigt, fertig")
_ONLY_ONCE = Phrases(
    "this once, this time, for now, this task, this conversation, this chat, diesmal, dieses mal, ausnahmsweise"
)
_SUPPOSES = Phrases("if, would, could, should, might, maybe, wenn, falls, ware, sollte, vielleicht")

_ONESELF = Phrases("i, my, ich, mein, meine, meinen, meinem, meiner, mi, meu, minha, mio")
_EVERYWHERE = Phrases("""
    every project, all projects, all my projects, any project, all repos, my repos, every repo, everywhere, uberall,
    allen projekten, answer, answers, reply, replies, respond, call me, antworte, antworten, responde, reponds, rispondi
""")
_HERE = Phrases("here, this repo, this repository, this project, this codebase, hier, diesem projekt, diesem repo")
# The words by which a sentence asks or tells of a change, and which name no subject.
FRAMING = f"""
    {_REMEMBER} remind erinnere erinner todo always never immer nie niemals siempre nunca sempre toujours jamais now
    going forward sofort kunftig zukunft stop longer anymore fine take back forget rule need hor darfst
    done finished erledigt fertig changed moved switched new actually correction
    fyi btw instead geandert neu neue umgezogen verschoben
"""
# Each statement holds one of these, and most messages none.
_HINTS = {*"0123456789"}.union(
    *(each.longest_words for each in (_REMEMBERS, _REMINDS, _ALWAYS, _ALWAYS_AFTER_A_VERB, _TAKES_BACK, _IS_DONE)),
    ("now on", "going forward", "jetzt", "sofort", "nftig", "zukunft", "recuerda", "souviens", "lembre"),
)


class Statement:
    """Hold the user's whole sentence as `text`, and as `content` its part after a request such as "remember that"."""

    def __init__(self, sort: str, text: str) -> None:
        self.sort, self.text, self.content = sort, text, without_request(text)


def statements_in(message: str) -> list[Statement]:
    """Return a message's explicit statements. "Always" and "never" count before any task, and later are part of it."""
    found: list[Statement] = []
    announced, is_in_a_task = "", False
    lowered = message[: 50 * LONGEST_TYPED].lower()
    may_state = not lowered.isascii() or any(map(lowered.__contains__, _HINTS))
    for sentence in sentences.split(typed_in(message)) if may_state else ():
        sort = _sort_of(sentence, is_in_a_task=is_in_a_task)
        if found and not is_in_a_task and _EXCEPTS.opens(spellings_of(sentence)):
            found.append(Statement((last := found.pop()).sort, f"{last.text} {sentence}"))
        elif sort in (FACT, RULE) and sentence.endswith(":"):  # a list follows
            announced = sort
        elif (sort := announced if announced and sort != RULE else sort) and _is_sound(sentence):
            found.append(Statement(sort, sentence.lstrip("-*• ")))
        is_in_a_task |= not sort and sentence.count(" ") > 1
    return found


def typed_in(message: str) -> str:
    """Return a message without code, long quotations and pasted text, as far as its layout and words tell."""
    text = without_time_stamp(message)
    if len(text) < 50 * LONGEST_TYPED and any(sign in text for sign in ("```", "~~~", '"""', "</")):
        text = re.sub(_FENCED, "\n\n", text)
    if len(text) > LONGEST_TYPED and len(text := text.partition("\n\n")[0]) > LONGEST_SENTENCE:
        return ""
    if any(sign in text for sign in '"“„«»'):
        text = re.sub(_QUOTATION, lambda quoted: "\ufffc" if quoted[0].count(" ") > 3 else quoted[0], text)
    typed: list[str] = []
    for line in text.splitlines():
        if line.startswith(_PASTE_STARTS):
            break
        for sentence in () if line.startswith(_NOT_PROSE) else sentences.split(line):
            intro, colon, _ = f"{sentence} ".partition(": ")
            if (colon or sentences.is_question(sentence)) and _introduces_a_paste(spellings_of(intro)):
                return "\n".join([*typed, intro])
            typed.append(sentence)
    return "\n".join(typed)


def without_request(sentence: str) -> str:
    """Return a sentence without an opening such as "Please remember that"."""
    words = sentence.split()
    for end in range(min(len(words) - 1, 6), 0, -1):
        opening = _opening(spellings_of(" ".join(words[:end])))
        if opening and len(set(_REMEMBERS.places(opening))) == len(opening):
            return " ".join(words[end:])
    return sentence


def is_about_the_user(sentence: str, reach: int = LONGEST_SENTENCE) -> bool:
    """Tell whether a sentence holds in every project: it says so, or its first `reach` words speak of the user."""
    words = spellings_of(sentence)
    return (_ONESELF.within(words[:reach]) or _EVERYWHERE.within(words)) and not _HERE.within(words)


def speaks_of_oneself(text: str) -> bool:
    return _ONESELF.within(spellings_of(text))


def is_for_once(sentence: str) -> bool:
    return _ONLY_ONCE.within(spellings_of(sentence))


def _sort_of(sentence: str, *, is_in_a_task: bool) -> str:
    words = spellings_of(sentence)
    opening = _opening(words)
    if sentences.is_question(sentence) and not _POLITE.opens(words):
        return ""
    is_asked = _REMEMBERS.opens(opening) or any(map(sentence.__contains__, _REMEMBERS_UNSPACED))
    if _REMINDS.opens(opening) or is_asked:
        if not _RECALLS.isdisjoint(opening[1:3] if _REMINDS.opens(opening) else opening[1:2]):
            return ""
        return TODO if not is_asked else RULE if _is_order(without_request(sentence), reach=2) else FACT
    if sentences.is_question(sentence) or advice.NO_ORDER.within(words):
        return ""
    if _TAKES_BACK.within(words) and not _FROM_NOW_ON.within(words) and not _ALWAYS.opens(opening):
        return TAKING_BACK
    if _FROM_NOW_ON.within(words) or (_is_order(sentence, reach=1) and not is_in_a_task):
        return RULE
    if _SUPPOSES.within(words):
        return ""
    if _IS_DONE.within(words[-3:]):
        return DONE
    return VALUE if len(words) <= LONGEST_REMARK and any(map(str.isdecimal, sentence)) else ""


def _is_order(sentence: str, reach: int) -> bool:
    """Tell whether one of its first two clauses has "always" or "never" among its first `reach` words."""
    openings = (_opening(spellings_of(clause)) for clause in sentences.clauses(sentence)[:2])
    is_lasting = any(_ALWAYS.opens(words[start:]) for words in openings for start in range(reach))
    is_lasting |= _ALWAYS_AFTER_A_VERB.within(spellings_of(sentence)[:3]) or sentence.startswith(_ALWAYS_UNSPACED)
    return is_lasting or _FROM_NOW_ON.within(spellings_of(sentence))


def _opening(words: list[str]) -> list[str]:
    return advice.after_lead_ins(words[2:] if _POLITE.opens(words) else words)


def _introduces_a_paste(words: list[str]) -> bool:
    return _INTRODUCES.within(words) and not _REMEMBERS.within(words)


def _is_sound(sentence: str) -> bool:
    is_whole = REDACTED not in sentence and "\ufffc" not in sentence and len(sentence) <= LONGEST_SENTENCE
    return is_whole and len(spellings_of(without_request(sentence))) > 1 and not is_for_once(sentence)
