"""Reads what the user asks of memory itself: not to keep a remark, not to record a conversation, or to forget."""

from __future__ import annotations

import re

WITHHELD = "[withheld]"  # stands for an off-the-record remark
STOP, GO_ON = "stop", "go on"
LONGEST_TYPED = 2_000  # characters; of a longer message, only the first line can switch recording

_OPENING = r"""(?:^|[.!?,;(]\ ?|\b(?:but|and|aber|und)\ )"""
_PLEASE = r"(?:(?:please|bitte|ok|okay|actually|also|now|can\ (?:you|we)|could\ (?:you|we)|let['’]?s),?\ ){0,3}"
_WISH = r"(?:i(?:\ want|\ need|['’]d\ like|\ would\ like)\ you\ to\ )"
_DO_NOT = r"(?:don['’]?t|do\ not|(?<=you\ )not|(?<=we\ )not|(?<=please\ )not|i\ don['’]?t\ want\ you\ to)"
_DO_NOT_KEEP = rf"{_DO_NOT}\ (?:remember|memori[sz]e|store|save|record|log|keep)"
_CHAT = r"(?:(?:any(?:thing)?\ (?:of|from|in)\ |the\ rest\ of\ )?(?:this|our|the)\ (?:conversation|chat|session))"
_GERMAN_CHAT = r"(?:diese[sn]?|das|unsere?)\ (?:gespräch|unterhaltung|chat)"
_END = r"(?:,?\ please|\ bitte)?\ ?(?:(?P<colon>:)|[.,;!?)–—-]|$)"
_KEEP_OUT = rf"""(?imx) {_OPENING} (?P<request> (?:please\ |bitte\ )?
    (?: {_DO_NOT_KEEP.replace("|log|keep", "")}\ (?:this|that|any\ of\ this|the\ following)
      | (?:this\ is\ )?off\ the\ record
      | (?:merke?\ dir|speichere?)\ (?:das|dies|folgendes)\ (?:bitte\ )?nicht
      | (?:das\ )?(?:bitte\ )?nicht\ (?:merken|speichern)
    )) {_END}"""
_SWITCHES = {
    STOP: rf"""(?imx) {_OPENING} {_PLEASE} {_WISH}?
        (?: (?:{_DO_NOT_KEEP}|stop\ (?:recording|saving|remembering))\ {_CHAT} (?:\ (?:in|to)\ (?:your\ )?memory)?
          | (?:(?:keep|take)\ {_CHAT}|{_CHAT}\ is|go|we(?:['’]re|\ are)(?:\ going)?)\ off\ the\ record
            (?:\ for\ {_CHAT})?
          | i\ (?:don['’]?t|do\ not)\ want\ {_CHAT}\ (?:to\ be\ )?(?:recorded|saved|stored|remembered|logged)
          | (?:everything\ is\ )?off\ the\ record\ (?:for\ {_CHAT}|from\ (?:now|here)\ on)
          | (?:speichere?|merke?\ dir|zeichne)\ (?:bitte\ )?{_GERMAN_CHAT}\ (?:bitte\ )?nicht(?:\ auf)?
          | {_GERMAN_CHAT}\ (?:bitte\ )?nicht\ (?:aufzeichnen|speichern|merken)
        ) (?:\ from\ (?:now|here)\ on|\ now|\ at\ all)? {_END}""",
    GO_ON: rf"""(?imx) {_OPENING} {_PLEASE}
        (?: (?:(?:go|get|we(?:['’]re|\ are))\ )?back\ on\ the\ record
          | (?:you\ (?:can|may)\ record|start\ recording)(?:\ {_CHAT})?\ again
          | du\ (?:kannst|darfst)\ (?:jetzt\ )?wieder\ (?:aufzeichnen|speichern)
        ) (?:\ now)? {_END}""",
}
_SWITCH_CUES = ("record", "conversation", "chat", "session", "gespräch", "unterhaltung", "wieder")
# It is all that the message says, but for a courtesy.
_FROM_MEMORY = r"\ from\ (?:your\ )?memory"
_FORGET = rf"""(?ix) \s{{0,9}} {_PLEASE} {_WISH}?
    (?: forget\ (?: (?:(?:everything\ |all\ |what\ i\ (?:said|told\ you)\ )?about\ )?(?=(?:my|our|the\ \S+\ \w+)\b)
                  | (?:everything|what\ i\ (?:said|told\ you))\ about\ | (?=(?:where|who|when)\ (?:i|my|we|our)\ )
                  | that\ (?=(?:i|we|my|our|the)\ |(?:\S+\ ){{1,4}}(?:is|are|has|runs|lives)\ ) )
      | (?:delete|remove|erase)\ (?=my\ .{{1,300}}{_FROM_MEMORY}|(?:our|the)\ .{{1,300}}\ from\ your\ memory)
      | vergiss\ (?:bitte\ )?(?=mein|unser) | vergiss(?:\ bitte)?,?\ dass\  )
    (?P<what> (?:(?![.;!?,]\s|\ (?:and|und|but|instead|for\ now)\b)[^\n]){{1,300}}? )
    (?:{_FROM_MEMORY})? (?:[.,;]\ i\ should(?:n['’]?t|\ not|\ never)\ have\ (?:told|said|shared|given)[\w ]{{0,20}})?
    (?:[.,!?]?\ (?:please|bitte|thanks|thank\ you|thx|danke))? [.!?\s]{{0,9}} \Z"""
# What is said of the conversation at hand, and of no memory.
_AT_HAND = r"""(?ix) \b(?:last|previous|earlier|first|letzte\w?)\ \w+$
    | \b(?:message|prompt|question|request|idea|approach|plan|suggestion|comment|instructions?|rule)\b
    | \b(?:frage|nachricht|idee|vorschlag)\b"""


def without_remarks(prompt: str) -> str:
    """A prompt in which WITHHELD stands for what is off the record.

    With a colon a request covers what follows it. Without one it may point either way, and covers all. So does a
    request to forget, which would bring the value back.
    """
    if to_forget(prompt):
        return WITHHELD
    lowered = prompt.lower()
    cues = ("t remember", "t store", "t save", "t memori", "t record", "the record", "merk", "speicher")
    if any(map(lowered.__contains__, cues)) and (request := re.compile(_KEEP_OUT).search(prompt)):
        return prompt[: request.start("request") if request["colon"] else 0] + WITHHELD
    return prompt


def to_forget(prompt: str) -> str:
    """What a message asks to forget, such as "my gate code"; empty for any other."""
    start = prompt[:400].lower()
    is_cued = "forget" in start or "vergiss" in start or "memory" in start
    request = re.compile(_FORGET).match(prompt) if is_cued else None
    return request["what"] if request and not re.compile(_AT_HAND).search(request["what"]) else ""


def subject_to_forget(prompt: str) -> str:
    """The same without any value that it gives: "my gate code" for "forget that my gate code is 7391"."""
    subject = re.compile(r" (?:is|are|was|ist|lautet) ").split(to_forget(prompt))[0]
    return " ".join(word for word in subject.split() if not any(map(str.isdecimal, word)))


def switch(prompt: str) -> str:
    """STOP if it asks not to record the conversation, GO_ON if it takes that back, and else nothing."""
    ends = prompt if len(prompt) <= LONGEST_TYPED else prompt[:200].partition("\n")[0]
    lowered = ends.lower()
    if not any(map(lowered.__contains__, _SWITCH_CUES)):
        return ""
    return next((name for name, pattern in _SWITCHES.items() if re.compile(pattern).search(ends)), "")
