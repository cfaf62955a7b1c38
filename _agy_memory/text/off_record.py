"""Read what the user asks of memory itself: not to record a conversation, not to save a remark, or to forget.

Patterns cannot tell these from orders about code in general. So each is one of a few plain phrases, which must be a
sentence of its own. For any other wording, the agent can pause or withdraw over MCP.
"""

from __future__ import annotations

import re

WITHHELD = "[withheld]"  # stands for what was not saved
# What a prompt may ask for. A REMARK is in the prompt itself. TAKE_BACK and DOUBT mean the turn before, and DOUBT may
# be about something that the agent offered to save instead.
STOP, GO_ON, REMARK, TAKE_BACK, DOUBT, FORGET = "stop", "go on", "remark", "take back", "doubt", "forget"
LONGEST_TYPED = 2_000  # characters; of a longer message, only the first line can switch recording
_CUES = "record memor rememb sav stor notes forget merk speicher zeichn vergiss conversation chat session".split()

# Compiling the patterns takes longer than a recall, so a small one comes first.
_NEAR_A_CUE = r"""(?x) recording | the\ record | record\ (?:again|this|our) | memory | your\ notes
    | forget | vergiss | nicht | zeichn
    | wieder | (?:n['’]?t|not|to|stop)\ (?:rememb|memori|record|sav|stor|log|keep) | t\ want"""

_SENTENCE = r"(?:^|[.!?]\ +)"
_CLAUSE = r"(?:^|[.!?,;(]\ *|\ [-–—]\ |\b(?:but|and|aber|und)\ )"
_PLEASE = r"(?:(?:please|bitte|ok|okay|oh|actually|also|now|can\ (?:you|we)|could\ (?:you|we)|let['’]?s),?\ ){0,3}"
_WISH = r"(?:i(?:\ want|\ need|['’]d\ like|\ would\ like)\ you\ to\ )?"
_DO_NOT = r"(?:don['’]?t|do\ not|(?<=you\ )not|(?<=we\ )not|(?<=please\ )not|i\ don['’]?t\ want\ you\ to)"
_KEEP = r"(?:remember|memori[sz]e|record|save|store)"
_CHAT = r"(?:(?:any(?:thing)?\ (?:of|from|in)\ |the\ rest\ of\ )?(?:this|our)\ (?:conversation|chat|session))"
_GERMAN_CHAT = r"(?:diese[sn]?|das|unsere?)\ (?:gespräch|unterhaltung|chat)"
_IN_MEMORY = r"(?:\ (?:in|to)\ (?:your\ )?(?:memory|notes))"
_END = r"(?:,?\ please|\ bitte|,?\ thanks)?\ ?(?:[.!?)]|$)"

_SWITCHES = {
    STOP: rf"""(?imx) {_SENTENCE} {_PLEASE} {_WISH}
        (?: (?: (?:stop|pause)\ (?:the\ )?recording
              | (?:turn|switch)\ (?:off\ (?:your\ )?memory|(?:your\ )?memory\ off)
              | pause\ (?:your\ )?memory
              | (?:go|talk|speak|we(?:['’]re|\ are)(?:\ going)?)\ off\ the\ record
              | off\ the\ record(?=\ for\ {_CHAT}|\ from\ (?:now|here)\ on) | everything\ is\ off\ the\ record
            ) (?:\ for\ {_CHAT})?
          | (?:{_DO_NOT}\ (?:{_KEEP}|log|keep)|stop\ (?:recording|saving|remembering))\ {_CHAT} {_IN_MEMORY}?
          | (?:(?:keep|take)\ {_CHAT}|{_CHAT}\ is)\ off\ the\ record
          | i\ (?:don['’]?t|do\ not)\ want\ {_CHAT}\ (?:to\ be\ )?(?:recorded|saved|stored|remembered)
          | (?:speichere?|merke?\ dir|zeichne)\ (?:bitte\ )?{_GERMAN_CHAT}\ (?:bitte\ )?nicht(?:\ auf)?
          | {_GERMAN_CHAT}\ (?:bitte\ )?nicht\ (?:aufzeichnen|speichern|merken) | aufzeichnung\ stoppen
        ) (?:\ from\ (?:now|here)\ on|\ (?:for\ )?now|\ at\ all)? {_END}
        # No code is meant where a conversation is not to be recorded, so this may be a mere clause.
        | {_CLAUSE} {_PLEASE} {_DO_NOT}\ (?:record|remember)\ (?:this|our)\ (?:conversation|chat)
          \ ?(?:[,;:.!–—-]|$)""",
    GO_ON: rf"""(?imx) {_CLAUSE} {_PLEASE}
        (?: (?:(?:go|get|we(?:['’]re|\ are))\ )?back\ on\ the\ record
          | (?:you\ (?:can|may)\ record|start\ recording)(?:\ {_CHAT})?\ again
          | du\ (?:kannst|darfst)\ (?:jetzt\ )?wieder\ (?:aufzeichnen|speichern)
        ) (?:\ now)? (?:{_END}|[,:])""",
}
_THAT = r"(?:this|that|it|any\ of\ (?:this|that)|the\ following)"
_SAID = r"(?:what\ i\ (?:just\ )?(?:said|told\ you|wrote)|my\ (?:last|previous)\ message)(?:\ about\ [^.!?\n]{1,60}?)?"
_NOT_SAVED = rf"""(?imx) {_CLAUSE} (?P<request> {_PLEASE}
    (?: (?P<surely> {_DO_NOT}\ {_KEEP}\ (?:{_THAT}{_IN_MEMORY}|(?P<said>{_SAID}){_IN_MEMORY}?)
          | {_DO_NOT}\ (?:remember|memori[sz]e)\ (?:this|that|any\ of\ (?:this|that)|the\ following)
          | (?:keep|leave)\ (?:{_THAT}|{_SAID})\ (?:out\ of\ (?:your\ )?memory|out\ of\ your\ notes|off\ the\ record)
          | forget\ what\ i\ just\ (?:said|told\ you|wrote)(?=\W*\Z)
          | (?:(?:this|that)\ (?:is|was)\ |that['’]s\ )?off\ the\ record
          | merke?\ dir\ (?:das|dies|folgendes)\ (?:bitte\ )?nicht | (?:das\ )?(?:bitte\ )?nicht\ merken )
      | {_DO_NOT}\ {_KEEP}\ (?:this|that|any\ of\ (?:this|that)|the\ following)
      | speichere?\ (?:das|dies|folgendes)\ (?:bitte\ )?nicht | (?:das\ )?(?:bitte\ )?nicht\ speichern
    )) (?:(?P<colon>\ ?:)|{_END}|(?(surely)\ ?[,;–—-]|(?!)))"""
# It is all that the message says, but for a courtesy.
_FROM_MEMORY = r"\ from\ (?:your\ )?memory"
_FORGET = rf"""(?ix) \s{{0,9}} {_PLEASE} {_WISH}
    (?: forget\ (?: (?:about\ )?(?=(?:my|our)\b) | (?:everything|all|what\ i\ (?:said|told\ you))\ about[ ]
                  | (?=(?:where|who|when)\ (?:i|my|we|our)\ |the\ .{{1,300}}(?:{_FROM_MEMORY}|i\ should))
                  | that\ (?=(?:i|we|my|our|the)\ |(?:\S+\ ){{1,4}}(?:is|are|has|runs|lives)\ ) )
      | (?:delete|remove|erase)\ (?=my\ .{{1,300}}{_FROM_MEMORY}|(?:our|the)\ .{{1,300}}\ from\ your\ memory)
      | vergiss\ (?:bitte\ )?(?:das\ mit\ |(?=mein|unser)) | vergiss(?:\ bitte)?,?\ dass\  )
    (?P<what> (?:(?![.;!?,]\s|\ (?:and|und|but|instead|for\ now)\b)[^\n]){{1,300}}? )
    (?:{_FROM_MEMORY})? (?:[.,;]\ i\ should(?:n['’]?t|\ not|\ never)\ have\ (?:told|said|shared|given)[\w ]{{0,20}})?
    (?:[.,!?]?\ (?:please|bitte|thanks|thank\ you|thx|danke))? [.!?\s]{{0,9}} \Z"""
# What is said of the conversation at hand, and of no memory.
_AT_HAND = r"""(?ix) \b(?:last|previous|earlier|first|letzte\w?)\ \w+$
    | \b(?:message|prompt|question|request|idea|approach|plan|suggestion|comment|instructions?|rule)\b
    | \b(?:frage|nachricht|idee|vorschlag)\b"""


class Request:
    """Hold what a prompt asks of memory, if anything, and the `rest` of it that may be stored.

    `subject` is what is to be forgotten, without any value: "my gate code" for "forget that my gate code is 7391".
    """

    def __init__(self, kind: str, rest: str, subject: str = "") -> None:
        self.kind, self.rest, self.subject = kind, rest, subject


def request_in(prompt: str) -> Request:
    """Return what a prompt asks of memory. A remark not to be saved follows a colon; without one, all is withheld."""
    lowered = prompt.lower()
    if not any(map(lowered.__contains__, _CUES)) or not re.search(_NEAR_A_CUE, lowered):
        return Request("", prompt)
    typed = "\n".join(prompt.split("```")[::2])
    start = typed if len(typed) <= LONGEST_TYPED else typed[:200].partition("\n")[0]
    switch = next((name for name, pattern in _SWITCHES.items() if re.compile(pattern).search(start)), "")
    if switch == STOP:
        return Request(STOP, WITHHELD)
    if remark := re.compile(_NOT_SAVED).search(prompt):
        if remark["colon"]:
            return Request(switch or REMARK, prompt[: remark.start("request")] + WITHHELD)
        is_alone = len(re.findall(r"\w+", prompt[: remark.start()] + prompt[remark.end() :])) < 3
        if is_alone or (remark["said"] and not remark.start()):
            return Request(TAKE_BACK if remark["surely"] else DOUBT, WITHHELD)
        return Request(REMARK, WITHHELD)
    if (asked := re.compile(_FORGET).match(prompt)) and not re.compile(_AT_HAND).search(asked["what"]):
        subject = re.split(r" (?:is|are|was|ist|lautet) ", asked["what"])[0].split()
        return Request(FORGET, WITHHELD, " ".join(word for word in subject if not any(map(str.isdecimal, word))))
    return Request(switch, prompt)
