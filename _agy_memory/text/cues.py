"""Words that tell how a prompt is meant, folded, in English and German."""

from __future__ import annotations

from itertools import chain

from .folding import without_umlauts
from .memo import Memo
from .stopwords import ENGLISH
from .words import words_of


class Phrases:
    """A list of words and phrases, written with commas between them."""

    def __init__(self, listed: str) -> None:
        self._listed = listed
        self._by_first: dict[str, list[list[str]]] = {}

    def places(self, spellings: list[str]) -> list[int]:
        """Where the words of those phrases stand that a text holds."""
        if not self._by_first:  # most lists are never needed in a process
            self._by_first = self._indexed()
        if self._by_first.keys().isdisjoint(spellings):
            return []
        return [
            place
            for at, spelling in enumerate(spellings, 1)
            for rest in self._by_first.get(spelling, ())
            if spellings[at : at + len(rest)] == rest
            for place in range(at - 1, at + len(rest))
        ]

    def within(self, spellings: list[str]) -> bool:
        return bool(self.places(spellings))

    def opens(self, spellings: list[str]) -> bool:
        return self.places(spellings[:6])[:1] == [0]

    @property
    def longest_words(self) -> set[str]:
        return {max(phrase.split(), key=len) for phrase in self._listed.split(",") if phrase.strip()}

    def _indexed(self) -> dict[str, list[list[str]]]:
        by_first: dict[str, list[list[str]]] = {}
        for first, *rest in filter(None, map(str.split, self._listed.split(","))):
            by_first.setdefault(first, []).append(rest)
        return by_first


ASKING = frozenset(
    """
    what whats which who whos whose where wheres when why how remind
    welche welcher welches welchen welchem wer wen wem wo wann warum wie wieviel wohin woher
    """.split()
)
_SPEAKER = frozenset("i me we us ich mir wir uns".split())
_OWN = frozenset("my our mine mein meine meinen meinem meiner meines unser unsere unseren unserem unserer".split())
# Before a noun: the speaker takes it that we know which one is meant, or that any will do.
DEFINITE = _OWN | frozenset("the der die das den dem des im am beim zum zur vom".split())
INDEFINITE = frozenset("a an any every some ein eine einen einem einer jede jeder jedes".split())
AFTER_AN_ORDER = frozenset("it this that them again once a an the".split())
OF = frozenset("of von des der eines einer".split())
# Before a verb, which by itself seldom names a subject.
BEFORE_A_VERB = frozenset("i we you who to".split())
# A request for what anyone could know or make.
GENERAL = frozenset(
    """
    explain define describe write generate translate convert implement calculate compose difference example
    erklar erklare beschreib beschreibe schreib schreibe ubersetz ubersetze berechne unterschied beispiel man
    """.split()
)
REMEMBERING = frozenset(("remember", "merk", "merke"))  # stored sentences begin so, whatever their subject
REFERRING = frozenset("it its that this there them es ihn dort das davon dafur".split())
# With these, "it" refers to nothing.
WEATHER_AND_TIME = frozenset("rain raining snow snowing sunny time late day regnet schneit spat uhr".split())
SAYING = frozenset(
    """
    said say told tell mentioned mention suggested suggest recommended recommend gave give provided provide wrote
    listed explained made created answer advice suggestion recommendation gesagt empfohlen vorgeschlagen genannt erklart
    """.split()
)
# The prompt points at the past. These words say so, and name no subject.
PAST = Phrases(
    """
    again, last time, as before, like before, this before, that before, it before, back then, earlier, previously,
    previous conversation, previous chat, previous session, last conversation, last session, last chat, the other day,
    did we, didn't we, didnt we, have we, haven't we, had we, were we, are we still, do we still, we had, we did,
    we ever, we already, we decided, we discussed, we talked, we agreed, did i, didn't i, have i, had i, was i, i ever,
    i told you, i said, i mentioned, i asked, i keep, i always, did you, you said, you told, what was, what were,
    why was, why were, why do we, why don't we, why are we, how do we, remind me, remember, recall, leave off, left off,
    pick up where, as usual, the usual, wieder, letztes mal, letzten mal, damals, neulich, vorhin, schon mal,
    schon einmal, haben wir, hatten wir, waren wir, habe ich, hatte ich, was war, wie war, erinnere, erinnerst,
    stehen geblieben
    """
)
TODOS = Phrases(
    """
    my todos, any todos, open todos, my todo list, any reminders, my reminders, i have to do, is due, what due,
    whats due, meine erinnerungen, steht an, steht heute an, zu erledigen
    """
)
IN_A_PROJECT, A_PROJECT = ("in", "from", "im", "bei", "aus"), ("project", "repo", "repository", "projekt")
GIT_CHORES = frozenset("commit push pull merge rebase amend squash pr pushen committen thanks thank danke".split())
# A question with these asks for a change, and not for what was.
PROPOSING = Phrases("can we, could we, should we, shall we, we could, we should, we can, konnen wir, sollen wir")
# Beside a pointer at the past, these ask for the work as a whole: "what were we working on?".
WORK = frozenset(
    """
    work worked working done finish finished happen happened talk talked discuss discussed stop stopped stand status
    last time go went far gemacht gearbeitet passiert besprochen
    """.split()
)
# A prompt of only these words is a routine order, whatever the project.
CHORES = frozenset(
    """
    commit commits push pull merge rebase amend squash stage git pr branch main master changes change everything create
    open make run rerun retry try test tests lint build fix apply implement do start next step check review update add
    save finish new first pushen committen mach
    """.split()
)
# The prompt asks for a command, and these words say for which of `shell.PURPOSES`.
HOW_TO = Phrases(
    """
    how do, how can, how to, how did, how should, how are, how is, what command, which command, the command,
    wie, befehl
    """
)
PURPOSES = {
    purpose: frozenset(words.split())
    for purpose, words in {
        "test": "test tests testing tested teste testen",
        "build": "build built compile bundle baue bauen kompiliere",
        "deploy": "deploy deployed release publish ship deploye deployen",
        "lint": "lint linter linters linting",
        "format": "formatter formatted reformat",
        "typecheck": "typecheck typechecker",
        "start": "start launch serve starte starten",
        "migrate": "migrate migration migrations",
    }.items()
}
STARTING = frozenset("run app project server service locally local dev".split())
# A prompt that opens with one of these, or holds one of the others, takes back what was just said or done.
OBJECTING = Phrases(
    """
    no, nope, nah, actually, wait, stop, wrong, but, oops, sorry, don't, dont, too, that too, that is too, scrap that,
    scratch that, forget that, i rather, i would rather, nein, doch, halt, falsch
    """
)
CONTENT = Phrases("no problem, no worries, no thanks, no need, no further, don't worry, nein danke")  # these do not
CORRECTING = Phrases(
    """
    instead, rather than, revert, undo, roll back, scratch that, second thought, changed my mind, change of plan,
    correction, i meant, not what i, is wrong, that wrong, thats wrong, not correct, not right, incorrect, didn't work,
    didnt work, doesn't work, doesnt work, did not work, does not work, not working, still not, still fails,
    still failing, still broken, still get, still getting, still see, still happens, same error, same issue,
    same problem, won't work, deprecated, stattdessen, lieber, ruckgangig, stimmt nicht, geht nicht,
    funktioniert nicht, immer noch
    """
)
# A reply with one of these has no answer.
AT_A_LOSS = Phrases(
    """
    no record, no memory, don't know, do not know, don't have access, do not have access, don't have any information,
    don't recall, don't remember, weiss ich nicht, weiss nicht
    """
)
_EXPLAINING = Phrases("why does, why do, why is, why are, how does, how come, warum, wieso, wie funktioniert")
_THIS_MACHINE = (
    *(f"this {word}" for word in ("machine", "computer", "laptop", "desktop", "workstation", "mac ", "macbook", "pc")),
    *(f"diese{ending} {word}" for ending in "mr" for word in ("rechner", "computer", "laptop", "maschine")),
)
_CHINESE_PARTICLES = "的了吗呢吧是在有我你他她们和么哪什谁几这那"
_KOREAN_ENDINGS = "은는이가을를에의요까나서죠"


def spelt(text: str) -> list[str]:
    """Return a text's words as the lists here spell them."""
    return list(chain.from_iterable(map(_SPELLINGS.__getitem__, text.split())))


def _spellings(chunk: str) -> tuple[str, ...]:
    """Return the spellings in a run without a space. No list needs a word's stem, or the pieces of a name in code."""
    bare = chunk.lower().strip('.,;:!?()[]"*`')
    if not bare.isascii() or "'" in bare or bare.replace("-", "").isalpha() != bare.isalpha():
        return tuple(word.spelling for word in words_of(chunk))
    if bare.isalpha():
        return (bare if bare in ENGLISH else without_umlauts(bare),)
    return (bare,) * any(map(str.isalnum, bare))


def asks_what_assistant_said(spellings: list[str]) -> bool:
    """As in "you told me", "did you suggest" and "hast du empfohlen", but not "can you tell me"."""
    for at, spelling in enumerate(spellings):
        is_request = at > 0 and spellings[at - 1] in ("can", "could", "would", "will", "kannst")
        if spelling in ("you", "your", "du") and not is_request:
            reach = 12 if spelling == "du" else 4  # German puts the verb last
            if not SAYING.isdisjoint(spellings[at + 1 : at + reach]):
                return True
    return False


def asks_for_explanation(spellings: list[str]) -> bool:
    """As in "why does …", "how does …" and "what does … mean": the usual forms of a question of general knowledge."""
    asks_meaning = spellings[:1] == ["what"] and spellings[-1] in ("do", "mean") and "does" in spellings
    return asks_meaning or _EXPLAINING.opens(spellings)


def is_personal(spellings: list[str], *, asks: bool) -> bool:
    """Whether a clause is about the speaker's own affairs. "How do I sort a list?" has an "I", and is about nobody."""
    is_how_to = spellings[:1] in (["how"], ["wie"]) and spellings[1:3] in (["do", "i"], ["can", "i"], ["kann", "ich"])
    asks_of_self = asks and not is_how_to and GENERAL.isdisjoint(spellings) and not _SPEAKER.isdisjoint(spellings)
    return asks_of_self or not _OWN.isdisjoint(spellings)


def has_particle(pair: str) -> bool:
    """Whether two Chinese, Japanese or Korean characters more likely span a word's end than make a word."""
    return pair[1] in _KOREAN_ENDINGS or any(char in _CHINESE_PARTICLES or "ぁ" <= char <= "ゟ" for char in pair)


def without_slash_command(prompt: str) -> str:
    """The task after a command such as `/plan`, if any. `/srv/backup is full` and `/etc is full` hold no command."""
    first, *rest = prompt.split(None, 1) or [""]
    name = first[1:].replace("-", "").replace("_", "").replace(":", "")
    folders = "bin boot data dev etc home lib media mnt opt proc root run srv sys tmp usr var".split()
    if not first.startswith("/") or not name.isalnum() or name in folders:
        return prompt
    task = "".join(rest)
    return "" if task.strip().isalnum() else task  # one word is a setting, as in `/model opus`


def is_markup(prompt: str) -> bool:
    """Whether it is a notice or an agent's message that a host sent in the user's name, like `<agent-message>`."""
    tag = prompt[1:60].partition(">")[0].partition(" ")[0]
    return (
        prompt.startswith("<") and tag.endswith(("-notification", "_notification", "-message")) and "command" not in tag
    )


def is_about_this_machine(text: str) -> bool:
    """Tell whether a short text speaks of the computer on which it is said."""
    lowered = text.lower() if len(text) <= 2_000 else ""
    return any(map(lowered.__contains__, _THIS_MACHINE))


def without_time_stamp(prompt: str) -> str:
    """A gateway may begin each message like `[Mon 2026-04-13 09:15 CEST]`. In a log, more lines than one do."""
    stamp, closed, _ = prompt[:80].partition("]")
    hour, _, minute = stamp.partition(":")
    is_stamp = stamp.startswith("[") and closed and hour[-1:].isdecimal() and minute[:2].isdecimal()
    return prompt[len(stamp) + 1 :].lstrip(" :") if is_stamp and f"\n{stamp[:3]}" not in prompt else prompt


_SPELLINGS = Memo(_spellings)
