"""Words that tell how a prompt is meant, folded, in English and German."""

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
# Before a verb, which by itself seldom names a subject.
BEFORE_A_VERB = frozenset("i we you who to".split())
# A request for what anyone could know or make.
GENERAL = frozenset(
    """
    explain define describe write generate translate convert implement calculate compose difference example
    erklar erklare beschreib beschreibe schreib schreibe ubersetz ubersetze berechne unterschied beispiel man
    """.split()
)
REFERRING = frozenset("it its that this there them es ihn dort das davon dafur".split())
# With these, "it" refers to nothing.
WEATHER_AND_TIME = frozenset("rain raining snow snowing sunny time late day regnet schneit spat uhr".split())
SAYING = frozenset(
    """
    said say told tell mentioned mention suggested suggest recommended recommend gave give provided provide wrote
    listed explained made created answer advice suggestion recommendation gesagt empfohlen vorgeschlagen genannt erklart
    """.split()
)
_CHINESE_PARTICLES = "的了吗呢吧是在有我你他她们和么哪什谁几这那"
_KOREAN_ENDINGS = "은는이가을를에의요까나서죠"


def asks_what_assistant_said(spellings: list[str]) -> bool:
    """As in "you told me", "did you suggest" and "hast du empfohlen", but not "can you tell me"."""
    for at, spelling in enumerate(spellings):
        is_request = at > 0 and spellings[at - 1] in ("can", "could", "would", "will", "kannst")
        if spelling in ("you", "your", "du") and not is_request:
            reach = 12 if spelling == "du" else 4  # German puts the verb last
            if not SAYING.isdisjoint(spellings[at + 1 : at + reach]):
                return True
    return False


def is_personal(spellings: list[str], *, asks: bool) -> bool:
    """Whether a clause is about the speaker's own affairs. "How do I sort a list?" has an "I", and is about nobody."""
    is_how_to = spellings[:1] in (["how"], ["wie"]) and spellings[1:3] in (["do", "i"], ["can", "i"], ["kann", "ich"])
    asks_of_self = asks and not is_how_to and GENERAL.isdisjoint(spellings) and not _SPEAKER.isdisjoint(spellings)
    return asks_of_self or not _OWN.isdisjoint(spellings)


def has_particle(pair: str) -> bool:
    """Whether two Chinese, Japanese or Korean characters more likely span a word's end than make a word."""
    return pair[1] in _KOREAN_ENDINGS or any(char in _CHINESE_PARTICLES or "ぁ" <= char <= "ゟ" for char in pair)


def is_slash_command(prompt: str) -> bool:
    """`/clear` is one; `/srv/backup is full` and `/etc is full` are not."""
    first = next(iter(prompt.split(None, 1)), "")
    name = first[1:].replace("-", "").replace("_", "").replace(":", "")
    folders = "bin boot data dev etc home lib media mnt opt proc root run srv sys tmp usr var".split()
    return first.startswith("/") and name.isalnum() and name not in folders
