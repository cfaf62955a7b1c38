"""Say what is known of a word before any store is asked: stop words, stems, how usual it is, and its synonyms.

`scripts/build-lexicon` writes lexicon.txt from the lists in `scripts/lexicon/`. It has one line for the entries that
begin alike, and a line is only taken apart when a word needs it, so loading costs one read.
"""

from __future__ import annotations

from functools import lru_cache

from ..config import packaged


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ENGLISH_STOPS = word_set("""
    a about above after again against all also am an and any anybody anyone anything anyway are aren't as at be
    because been before being below between both but by can can't cannot cant could couldn't did didn't didnt do
    does doesn't doesnt doing don't dont during each either else even ever every few for from further get gets
    getting got had hadn't has hasn't have haven't having he her here hers herself him himself his how however i if
    im in into is isn't isnt it its itself ive just let lets many may maybe me might mine more most much must my
    myself neither no nor not of off on once only onto or other our ours ourselves out over own per please pls quite
    rather really same shall she should shouldn't since so some somebody someone something still such than that
    thats the their theirs them themselves then there these they this those though through to too under until up
    upon us very via was wasn't we were weren't what whatever whats when whenever where wheres whether which while
    who whom whos whose why will with within without won't would wouldn't yet you your yours yourself
""")
GERMAN_STOPS = word_set("""
    ab aber alle allem allen aller alles als also am an andere anderen ans auch auf aufs aus bei beim bin bis
    bisschen bist bitte da dabei dafur damit dann daran darauf darf das dass davon dazu dein deine deinem deinen
    deiner dem den denn der deren des dessen dich die dies diese diesem diesen dieser dieses dir doch dort du durch
    durfen eben eigentlich ein eine einem einen einer eines einige einmal er es etwa etwas euch euer eure fur furs
    ganz gar gegen gerade gewesen gibt hab habe haben habt hast hat hatte hatten hier hinter ich ihm ihn ihnen ihr
    ihre ihrem ihren ihrer im in ins ist ja je jede jedem jeden jeder jedes jemand jetzt kann kannst kein keine
    keinem keinen keiner konnen konnte konntest lautet lauten mal man mehr mein meine meinem meinen meiner meines
    mich mir mit mochte muss mussen musste nach neben nicht nichts noch nochmal nun nur ob oder ohne schon sehr sei
    seid sein seine seinem seinen seiner seit sich sie sind so soll sollen sollte sondern sonst uber ubrigens um und
    uns unser unsere unserem unseren unserer unseres unter viel viele vom von vor wahrend wann war ware waren warum
    was wegen weil welche welchem welchen welcher welches wem wen wenn wer werde werden weshalb wessen wie wieder
    wieso wieviel will wir wird wo wofur woher wohin wollen wollte womit woran worauf worden worum wurde wurden zu
    zum zur zwischen
""")
# German function words that are English words too: only a German text drops them.
FALSE_FRIENDS = word_set("bin den die dies dir hat man mit war ware")
# The commonest of other languages, where they are no English or German word.
ROMANCE_ANYWHERE = word_set("""
    au aux avec ce ces cette dans de elle est et il je la le les leur ma mes mon nous ou pas qu quand que quel
    quelle qui quoi sa ses sont sur un une vous al como con cual cuando del donde el en esta las los mi para por
    quien se su una uno che di gli qual quale quando na
""")
OTHER_STOPS = ROMANCE_ANYWHERE | word_set("""
    het een van wat waar hva hvem hvor og av jak kde kdo kdy gdzie kto jest nie
    а без бы был была были было в во все вы где да для до его ее если есть же за и из или их к
    как какая какие какое какои когда кто ли мне мои моя мы на наш наша не нет но о об он она они от по при с со так
    там то ты у уже чем что это я де коли хто що як це та і
    ο η το τα οι και να απο με σε για την του της ειναι ποτε που τι ποιοσ
""")
# Spanish, Portuguese, French and Italian: their other function words, which only a text in one of them drops.
ROMANCE_STOPS = word_set("""
    algo alguna alguno ahora aqui aquel asi aunque bien cada cuales cuanto cuantos cuanta desde ella ellas ellos entre
    eres esa esas ese eso esos estan estar estas este esto estos estoy fue hacer hasta lo mas mis mismo mucho muy nada
    ni nos nosotros nuestra nuestro otra otro pero porque puede puedes puedo ser si sido sobre tambien tengo tiene
    tienes toda todas tu tus unas unos usted ya yo agora ainda ao aos aquela aquele ate da dela dele depois ela elas ele
    eles em essa esse estao estou eu fazer foi isso isto lhe mais meu meus minha minhas muito nao nas nesse neste nossa
    nosso onde pela pelo pode posso quais quanto quem sao sem seu seus sua suas tambem tem tenho teu tua uma umas voce
    voces alors apres aussi autre avais avait avez avoir avons ca cela celle celui cet ceux chez combien comme depuis
    donc dont elles encore es etaient etais etait ete etre faire fait faut ici ils leurs lui meme moi ne notre parce peu
    peut peux pourquoi puis quelles quels rien sans sommes sous suis ta te tes toi tous tout toute toutes tres vos votre
    abbiamo agli ai alla alle allo anche ancora avere avete chi ci cosa cui dai dal dalla degli dei della delle dello
    dopo ecco essere fatto gia hai hanno lei loro miei mia mie mio molto negli nei nel nella noi nostra nostro ogni
    perche piu poi puo puoi quali quanti quella quelle quello questa queste questi questo sei senza siamo sono sta sto
    sugli sui sul sulla suo suoi ti tra tuo tutti tutto vi voi
""")
# The same, for those that are words of English or German too, and so do not tell the language.
ROMANCE_FALSE_FRIENDS = word_set("""
    a as come comment com car do dos dove du des e era fare ha han hay ho in me no non o on or os par per plus pour
    sin so son soy todo todos ton um y
""")
# Function words as they are written. Any other word with accents means something: "thé" is not "the".
ACCENTED_STOPS = word_set("""
    für fürs über übrigens dafür dürfen können könnte könntest möchte müssen während wäre wären wofür würde würden hätte
    hätten à às é è où dès ça été être était étaient étais même après très él mí tú sí sé qué cuál cuáles cuándo cuánto
    cuántos cuánta cómo dónde quién está están estás más también aquí así não são você vocês até só já há dá né também
    estão nós lì là sì più può però perché già ché
""")
# A prompt of only these and the words above is a greeting or an acknowledgement.
PLEASANTRIES = word_set("""
    afternoon agreed ah ahead alright appreciate appreciated awesome bye cheers continue cool correct day done
    evening exactly excellent fine go good goodbye great haha hello help helped helps hey hi hm hmm later lol looks
    lot makes morning nah nevermind nice night nope now np oh ok okay perfect proceed right see sense sorry sounds
    sure thank thanks thx today tomorrow ty understood welcome well worked works wow yeah yep yes yup abend bald
    danke dank dankeschon erledigt funktioniert geht gehts geklappt genau gern gerne gut gute guten hallo klar
    klasse klingt mach moin morgen na nacht nee nein passt perfekt prima servus spater super tag toll tschuss
    verstanden vielen weiter merci bonjour gracias hola ciao grazie спасибо привет хорошо понятно
""")


def _forms(table: str) -> dict[str, str]:
    """Turn "go:went,gone" into {"went": "go", "gone": "go"}."""
    entries = (entry.split(":") for entry in table.split())
    return {form: base for base, forms in entries for form in forms.split(",")}


# Forms that are also another usual word (left, rose, bit, ground) are not listed.
_ENGLISH_FORMS = _forms("""
    become:became begin:began,begun bend:bent bite:bitten bleed:bled blow:blew,blown break:broke,broken
    bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen come:came deal:dealt dig:dug
    draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed
    feel:felt fight:fought find:found fly:flew,flown,flies forget:forgot,forgotten freeze:froze,frozen
    give:gave,given go:went,gone,goes,going grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
    know:knew,known lay:laid lead:led learn:learnt lend:lent lose:lost make:made mean:meant meet:met pay:paid
    ride:rode,ridden ring:rang rise:risen run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook
    shoot:shot show:shown sing:sang,sung sink:sank sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen stick:stuck strike:struck sweep:swept swim:swam,swum take:took,taken teach:taught
    tear:tore,torn tell:told think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn
    win:won write:wrote,written use:used,using child:children foot:feet goose:geese half:halves knife:knives
    loaf:loaves man:men mouse:mice person:people shelf:shelves thief:thieves tooth:teeth wife:wives wolf:wolves
    woman:women index:indices analysis:analyses calf:calves scarf:scarves die:died,dying try:tries,tried
""")
_GERMAN_FORMS = _forms("""
    beginnen:begann,begonnen bieten:bot,geboten bleiben:blieb,geblieben brechen:bricht,brach,gebrochen
    bringen:brachte,gebracht denken:dachte,gedacht empfehlen:empfiehlt,empfahl,empfohlen
    entscheiden:entschied,entschieden essen:isst,gegessen fahren:fuhr finden:fand,gefunden fliegen:flog,geflogen
    fressen:frisst geben:gibt,gab gehen:ging,gegangen gelten:gilt,galt gewinnen:gewann,gewonnen
    giessen:goss,gegossen helfen:hilft,half,geholfen kennen:kannte,gekannt kommen:kam laufen:lief
    leihen:lieh,geliehen lesen:liest,las liegen:lag,gelegen messen:misst nehmen:nimmt,nahm,genommen
    nennen:nannte,genannt rufen:rief schlafen:schlief schliessen:schloss,geschlossen schneiden:schnitt,geschnitten
    schreiben:schrieb,geschrieben schwimmen:schwamm,geschwommen sehen:sieht,sah singen:sang,gesungen
    sitzen:sass,gesessen sprechen:spricht,sprach,gesprochen stehen:stand,gestanden steigen:stieg,gestiegen
    sterben:stirbt,starb,gestorben streichen:strich,gestrichen tragen:trug treffen:trifft,traf,getroffen
    trinken:trank,getrunken vergessen:vergisst verlieren:verlor,verloren verschieben:verschob,verschoben
    werfen:wirft,warf,geworfen wissen:wusste,gewusst ziehen:zog,gezogen uberweisen:uberwies,uberwiesen
    umziehen:umgezogen
""")

# After Porter's algorithm: first what leaves a word (relational, relate), then what leaves a root (relate, relat).
_DERIVED = _forms("""
    ate:ational,ation,ator tion:tional ence:enci ance:anci ize:izer,ization,isation ble:bli,biliti
    al:alli,alism,aliti,alize ent:entli e:eli ous:ousli,ousness ive:iveness,iviti ful:fulness,fulli log:logi
    ic:icate,iciti,ical :ative,ful,ness
""")
_DERIVED_ENDINGS = tuple(sorted(_DERIVED, key=len, reverse=True))
_ROOT_ENDINGS = tuple("ement ance ence able ible ment ant ent ism ate iti ous ive ize ise ion al er ic".split())
_SOUNDS = str.maketrans("aeioubcdfghjklmnpqrstvwxzy", "v" * 5 + "c" * 20 + "y")

_SEPARABLE = tuple(prefix + "ge" for prefix in "ab an auf aus bei ein fest her hin mit nach um vor weg zu".split())
_GERMAN_ENDINGS = ("erinnen", "ungen", "erin", "ung", "em", "er", "e", "n", "s", "t")
_CYRILLIC_ENDINGS = tuple(
    """
    ается яется ться ями ами ого его ому ему ыми ими ает яет ует ают яют ешь ишь ать ять ить еть тся ае ах ях ов ев
    ам ям ои еи ыи ии ая яя ое ее ые ие ую юю ом ем ых их ет ит ут ют ат ят ла ли ло ия ию а я о е ы и у ю ь і є
    """.split()
)


def stem(word: str) -> str:
    """Return the stem that every word is indexed by: English rules for Latin letters, Russian ones for Cyrillic."""
    if word.isascii():
        return _english(_ENGLISH_FORMS.get(word, word))
    ending = _ending(word, _CYRILLIC_ENDINGS, keep=3)
    return word.removesuffix(ending)


def german_stem(word: str) -> str:
    word = _GERMAN_FORMS.get(word, word)
    if word.endswith(("t", "en", "te")) and len(word) > 5:  # a participle loses its "ge"
        marker = next((prefix for prefix in (*_SEPARABLE, "ge") if word.startswith(prefix)), None)
        if marker and len(word) - len(marker) > 3:
            word = marker[:-2] + word[len(marker) :]
    if not word.endswith(_GERMAN_ENDINGS):
        return word
    # Letters that make one sound count once, so that three sounds always remain.
    keep = 3 + sum(map(word[:6].count, ("sch", "ch", "ie", "ei", "au", "eu")))
    while ending := _ending(word, _GERMAN_ENDINGS, keep):
        word = word.removesuffix(ending)
    return word


def _ending(word: str, endings: tuple[str, ...], keep: int) -> str:
    if word.endswith(endings):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= keep:
                return ending
    return ""


def _english(word: str) -> str:
    if len(word) <= 2 or word == "news":
        return word
    word = _uninflected(word)
    if word[-1] == "y" and word[-2] not in "aeiou" and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    if (ending := _ending(word, _DERIVED_ENDINGS, keep=3)) and _syllables(word[: -len(ending)]):
        word = word[: -len(ending)] + _DERIVED[ending]
    if (ending := _ending(word, _ROOT_ENDINGS, keep=3)) and _syllables(root := word[: -len(ending)]) > 1:
        word = root if ending != "ion" or root[-1] in "st" else word
    if word[-1] == "e" and _syllables(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _syllables(word) > 1 else word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-2]
    if word[-1] == "s" and not word.endswith(("ss", "us", "is")) and (len(word) > 3 or word in ("ips", "dbs", "vms")):
        word = word[:-1]
    if word.endswith("eed"):
        return word[:-1] if _syllables(word[:-3]) else word
    root = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if root == word or len(root) < 3 or "v" not in _shape(root):
        return word
    if root[-1] == root[-2] and root[-1] in "bdgmnprt" and len(root) > 3:
        return root[:-1]
    return root + "e" if root.endswith(("at", "bl", "iz", "is")) or _is_short(root) else root


def _shape(word: str) -> str:
    """Return a word's consonants and vowels: `happy` is `cvccv`."""
    return word.translate(_SOUNDS).replace("cy", "cv").replace("y", "c")


def _syllables(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(root: str) -> bool:
    """Tell whether a silent e tells this root from another: plan and plane, hop and hope."""
    shape = _shape(root)
    return shape.endswith("cvc") and shape.count("vc") == 1 and root[-1] not in "wxy"


# An entry's key is one of these letters and a word.
ENGLISH_STEM, GERMAN_STEM, GERMAN_PART = "e", "g", "p"
FREQUENT, COMMON, RARE = "f", "c", "r"
ROOT = "o"  # no word, but a compound may begin with it: Wasch-, Schul-
PREFIX_LENGTH = 3

CACHED_WORDS = 60_000  # more than one person uses
GERMAN_MARK = "~"

_LINKING = ("", "s", "n", "en", "e", "es", "er")  # between a compound's parts, and at its end
_SUFFIXES = ("lich", "isch", "kei", "hei", "schaf", "ba", "lo", "ch", "ung", "ig", "i")  # without their endings
_DERIVATIONS = {"-ung": ("ung", "ungen"), "-er": ("er", "ern", "ers")}


class Entry:
    """Hold a word's frequency and its related terms. `wash+machin` stands for two that occur together."""

    __slots__ = ("frequency", "members", "synonyms", "translations")

    def __init__(self, packed: str) -> None:
        self.frequency, translations, synonyms, members = f"{packed};;;".split(";")[:4]
        self.translations = translations.split()
        self.synonyms = synonyms.split()
        self.members = members.split()


def look_up(key: str) -> Entry | None:
    packed = _entries(key[:PREFIX_LENGTH]).get(key)
    return Entry(packed) if packed else None


def is_english(term: str) -> bool:
    """Tell whether a term is the stem of an everyday English word."""
    return look_up(ENGLISH_STEM + term) is not None


def german_term(stem: str) -> str:
    """Return a German stem as the index holds it: marked if it is an English one too, as `son` is of "Sonne"."""
    return stem + GERMAN_MARK if is_english(stem) else stem


def german_key(spelling: str) -> str:
    """Return a word's key in the lexicon. Rechner, Rechnung and rechnen share a stem, and yet each has its own."""
    suffix = next((suffix for suffix, endings in _DERIVATIONS.items() if spelling.endswith(endings)), "")
    return GERMAN_STEM + german_stem(spelling) + suffix


def german_entry(spelling: str) -> Entry | None:
    key = german_key(spelling)
    return look_up(key) or (look_up(key.partition("-")[0]) if "-" in key else None)


def compound_parts(word: str) -> list[str]:
    """Return the words that a German compound is made of, if it is one. An unknown word may have an unknown part."""
    if not 7 <= len(word) <= 40:
        return []
    best: list[str] = []
    most_known = 0
    for cut in range(3, len(word) - 2):
        first, last = _known_part(word[:cut], (COMMON, ROOT)), _known_part(word[cut:], (COMMON,))
        known = len(first) + len(last)
        if known <= most_known or word[cut:].rstrip("emnrst") in _SUFFIXES:
            continue
        is_long_enough = known >= 4 and min(cut, len(word) - cut) >= 4 and len(word) >= (9 if known > 4 else 10)
        if (first and last) or (is_long_enough and not german_entry(word)):
            best, most_known = [first or word[:cut], last or word[cut:]], known
    return [inner for part in best for inner in (part, *compound_parts(part))]


def _known_part(part: str, sorts: tuple[str, ...]) -> str:
    entries = _entries(GERMAN_PART + part[: PREFIX_LENGTH - 1])
    for link in _LINKING:
        if part.endswith(link) and entries.get(GERMAN_PART + (bare := part.removesuffix(link))) in sorts:
            return bare
    return ""


@lru_cache(CACHED_WORDS)
def _entries(prefix: str) -> dict[str, str]:
    """Return the entries that begin with a prefix, by bisection: splitting the file takes as long as a recall."""
    data, wanted = packaged("text/lexicon.txt"), prefix.encode()
    low, high = 0, len(data)
    while low < high:
        start = data.rfind(b"\n", 0, (low + high) // 2) + 1
        end = data.index(b"\n", start)
        if data.startswith(wanted, start):
            return dict(entry.split("=") for entry in data[start:end].decode().split("|"))
        low, high = (end + 1, high) if data[start : start + len(wanted)] < wanted else (low, start)
    return {}
