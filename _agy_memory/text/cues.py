"""List the words that show how a prompt is meant, folded, in English and German."""

from __future__ import annotations

from functools import cached_property, lru_cache
from itertools import chain

from .lexicon import CACHED_WORDS, ENGLISH_STOPS, word_set
from .words import without_umlauts, words_of


class Phrases:
    """Match a list of words and phrases, which is written with commas between them."""

    def __init__(self, listed: str) -> None:
        self._listed = listed

    @cached_property  # most lists are never needed in a process
    def _by_first(self) -> dict[str, list[list[str]]]:
        by_first: dict[str, list[list[str]]] = {}
        for first, *rest in filter(None, map(str.split, self._listed.split(","))):
            by_first.setdefault(first, []).append(rest)
        return by_first

    def places(self, spellings: list[str]) -> list[int]:
        """Return the positions of a text's words that belong to one of the phrases."""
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


ASKING = word_set("""
    what whats which who whos whose where wheres when why how remind
    welche welcher welches welchen welchem wer wen wem wo wann warum wie wieviel wohin woher
""")
_SPEAKER = word_set("i me we us ich mir wir uns")
_OWN = word_set("my our mine mein meine meinen meinem meiner meines unser unsere unseren unserem unserer")
# Before a noun: the speaker takes it that we know which one is meant, or that any will do.
DEFINITE = _OWN | word_set("the der die das den dem des im am beim zum zur vom")
INDEFINITE = word_set("a an any every some ein eine einen einem einer jede jeder jedes")
AFTER_AN_ORDER = word_set("it this that them again once a an the")
OF = word_set("of von des der eines einer")
# Before a verb, which by itself seldom names a subject.
BEFORE_A_VERB = word_set("i we you who to")
# A request for what anyone could know or make.
GENERAL = word_set("""
    explain define describe write generate translate convert implement calculate compose difference example
    erklar erklare beschreib beschreibe schreib schreibe ubersetz ubersetze berechne unterschied beispiel man
""")
# These say what sort of value follows, and not whose it is.
VALUE_SORTS = "server host address adresse number nummer ip port url version runs listens lauft"
REMEMBERING = frozenset(("remember", "merk", "merke"))  # stored sentences begin so, whatever their subject
REFERRING = word_set("it its that this there them es ihn dort das davon dafur")
# With these, "it" refers to nothing.
WEATHER_AND_TIME = word_set("rain raining snow snowing sunny time late day regnet schneit spat uhr")
SAYING = word_set("""
    said say told tell mentioned mention suggested suggest recommended recommend gave give provided provide wrote
    listed explained made created answer advice suggestion recommendation gesagt empfohlen vorgeschlagen genannt erklart
""")
# The prompt points at the past. These words say so, and name no subject.
PAST = Phrases("""
    again, last time, as before, like before, this before, that before, it before, back then, earlier, previously,
    previous conversation, previous chat, previous session, last conversation, last session, last chat, the other day,
    did we, didn't we, didnt we, have we, haven't we, had we, were we, are we still, do we still, we had, we did,
    we ever, we already, we decided, we discussed, we talked, we agreed, did i, didn't i, have i, had i, was i, i ever,
    i told you, i said, i mentioned, i asked, i keep, i always, did you, you said, you told, what was, what were,
    why was, why were, why do we, why don't we, why are we, how do we, remind me, remember, recall, leave off, left off,
    pick up where, as usual, the usual, wieder, letztes mal, letzten mal, damals, neulich, vorhin, schon mal,
    schon einmal, haben wir, hatten wir, waren wir, habe ich, hatte ich, was war, wie war, erinnere, erinnerst,
    stehen geblieben
""")
TODOS = Phrases("""
    my todos, any todos, open todos, my todo list, any reminders, my reminders, i have to do, is due, what due,
    whats due, meine erinnerungen, steht an, steht heute an, zu erledigen
""")
IN_A_PROJECT, A_PROJECT = ("in", "from", "im", "bei", "aus"), ("project", "repo", "repository", "projekt")
GIT_CHORES = word_set("commit push pull merge rebase amend squash pr pushen committen thanks thank danke")
# A question with these asks for a change, and not for what was.
PROPOSING = Phrases("can we, could we, should we, shall we, we could, we should, we can, konnen wir, sollen wir")
# Beside a pointer at the past, these ask for the work as a whole: "what were we working on?".
WORK = word_set("""
    work worked working done finish finished happen happened talk talked discuss discussed stop stopped stand status
    last time go went far gemacht gearbeitet passiert besprochen
""")
# A prompt of only these words is a routine order, whatever the project.
CHORES = word_set("""
    commit commits push pull merge rebase amend squash stage git pr branch main master changes change everything create
    open make run rerun retry try test tests lint build fix apply implement do start next step check review update add
    save finish new first pushen committen mach
""")
# The prompt asks for a command, and these words say for which of `shell.PURPOSES`.
HOW_TO = Phrases("""
    how do, how can, how to, how did, how should, how are, how is, what command, which command, the command,
    wie, befehl
""")
PURPOSES = {
    "test": word_set("test tests testing tested teste testen"),
    "build": word_set("build built compile bundle baue bauen kompiliere"),
    "deploy": word_set("deploy deployed release publish ship deploye deployen"),
    "lint": word_set("lint linter linters linting"),
    "format": word_set("formatter formatted reformat"),
    "typecheck": word_set("typecheck typechecker"),
    "start": word_set("start launch serve starte starten"),
    "migrate": word_set("migrate migration migrations"),
}
STARTING = word_set("run app project server service locally local dev")
# A prompt that opens with one of these, or holds one of the others, takes back what was just said or done.
OBJECTING = Phrases("""
    no, nope, nah, actually, wait, stop, wrong, but, oops, sorry, don't, dont, too, that too, that is too, scrap that,
    scratch that, forget that, i rather, i would rather, nein, doch, halt, falsch
""")
SATISFIED = Phrases("no problem, no worries, no thanks, no need, no further, don't worry, nein danke")  # these do not
CORRECTING = Phrases("""
    instead, rather than, revert, undo, roll back, scratch that, second thought, changed my mind, change of plan,
    correction, i meant, not what i, is wrong, that wrong, thats wrong, not correct, not right, incorrect, didn't work,
    didnt work, doesn't work, doesnt work, did not work, does not work, not working, still not, still fails,
    still failing, still broken, still get, still getting, still see, still happens, same error, same issue,
    same problem, won't work, deprecated, stattdessen, lieber, ruckgangig, stimmt nicht, geht nicht,
    funktioniert nicht, immer noch
""")
# A reply with one of these has no answer.
AT_A_LOSS = Phrases("""
    no record, no memory, don't know, do not know, don't have access, do not have access, don't have any information,
    don't recall, don't remember, weiss ich nicht, weiss nicht
""")
_EXPLAINING = Phrases("why does, why do, why is, why are, how does, how come, warum, wieso, wie funktioniert")
_THIS_MACHINE = Phrases("""
    this machine, this computer, this laptop, this desktop, this workstation, this mac, this macbook, this pc,
    diesem rechner, dieser rechner, diesem computer, dieser computer, diesem laptop, dieser laptop, dieser maschine
""")
_NO_MACHINE = Phrases("this machine learning, this computer vision, this desktop app, this desktop application")
_CHINESE_PARTICLES = "的了吗呢吧是在有我你他她们和么哪什谁几这那"
_KOREAN_ENDINGS = "은는이가을를에의요까나서죠"


def spellings_of(text: str) -> list[str]:
    """Return a text's words as the lists here spell them."""
    return list(chain.from_iterable(map(_spellings, text.split())))


@lru_cache(CACHED_WORDS)
def _spellings(chunk: str) -> tuple[str, ...]:
    """Return the spellings in a run without a space. No list needs a word's stem, or the pieces of a name in code."""
    bare = chunk.lower().strip('.,;:!?()[]"*`')
    if not bare.isascii() or "'" in bare or bare.replace("-", "").isalpha() != bare.isalpha():
        return tuple(word.spelling for word in words_of(chunk))
    if bare.isalpha():
        return (bare if bare in ENGLISH_STOPS else without_umlauts(bare),)
    return (bare,) * any(map(str.isalnum, bare))


def opens_with_objection(spellings: list[str]) -> bool:
    """Tell whether a text opens with an objection such as "no" or "wait", and not with "no problem"."""
    return OBJECTING.opens(spellings) and not SATISFIED.opens(spellings)


def asks_what_assistant_said(spellings: list[str]) -> bool:
    """Tell whether a prompt has "you told me", "did you suggest" or the like. "Can you tell me" does not count."""
    for at, spelling in enumerate(spellings):
        is_request = at > 0 and spellings[at - 1] in ("can", "could", "would", "will", "kannst")
        if spelling in ("you", "your", "du") and not is_request:
            reach = 12 if spelling == "du" else 4  # German puts the verb last
            if not SAYING.isdisjoint(spellings[at + 1 : at + reach]):
                return True
    return False


def asks_for_explanation(spellings: list[str]) -> bool:
    """Tell whether a prompt has the form of a general question: "why does …", "how does …", "what does … mean"."""
    asks_meaning = spellings[:1] == ["what"] and spellings[-1] in ("do", "mean") and "does" in spellings
    return asks_meaning or _EXPLAINING.opens(spellings)


def is_personal(spellings: list[str], *, asks: bool) -> bool:
    """Tell whether a clause is about the speaker's own affairs. "How do I sort a list?" is about nobody."""
    is_how_to = spellings[:1] in (["how"], ["wie"]) and spellings[1:3] in (["do", "i"], ["can", "i"], ["kann", "ich"])
    asks_of_self = asks and not is_how_to and GENERAL.isdisjoint(spellings) and not _SPEAKER.isdisjoint(spellings)
    return asks_of_self or not _OWN.isdisjoint(spellings)


def has_particle(pair: str) -> bool:
    """Tell whether two Chinese, Japanese or Korean characters more likely span a word's end than make a word."""
    return pair[1] in _KOREAN_ENDINGS or any(char in _CHINESE_PARTICLES or "ぁ" <= char <= "ゟ" for char in pair)


def without_slash_command(prompt: str) -> str:
    """Return the task after a command such as `/plan`, if any. `/srv/backup is full` and `/etc is full` have none."""
    first, *rest = prompt.split(None, 1) or [""]
    name = first[1:].replace("-", "").replace("_", "").replace(":", "")
    folders = "bin boot data dev etc home lib media mnt opt proc root run srv sys tmp usr var".split()
    if not first.startswith("/") or not name.isalnum() or name in folders:
        return prompt
    task = "".join(rest)
    return "" if task.strip().isalnum() else task  # one word is a setting, as in `/model opus`


def is_host_notice(prompt: str) -> bool:
    """Tell whether it is a notice or an agent's message that a host sent in the user's name, like `<agent-message>`."""
    tag = prompt[1:60].partition(">")[0].partition(" ")[0]
    is_notice = tag.endswith(("-notification", "_notification", "-message")) and "command" not in tag
    return prompt.startswith("<") and is_notice


def is_about_this_machine(text: str) -> bool:
    """Tell whether a short text speaks of the computer on which it is said."""
    lowered = text.lower() if len(text) <= 2_000 else ""
    words = spellings_of(lowered) if "this " in lowered or "diese" in lowered else []
    return not set(_THIS_MACHINE.places(words)) <= set(_NO_MACHINE.places(words))


def without_time_stamp(prompt: str) -> str:
    """Remove a gateway's prefix such as `[Mon 2026-04-13 09:15 CEST]`. A log, with one on each line, stays as it is."""
    stamp, closed, _ = prompt[:80].partition("]")
    hour, _, minute = stamp.partition(":")
    is_stamp = stamp.startswith("[") and closed and hour[-1:].isdecimal() and minute[:2].isdecimal()
    return prompt[len(stamp) + 1 :].lstrip(" :") if is_stamp and f"\n{stamp[:3]}" not in prompt else prompt
