"""Stems for English, German and Cyrillic words. They take folded words, and need only agree with each other."""


def _forms(table: str) -> dict[str, str]:
    """From "go:went,gone" to {"went": "go", "gone": "go"}."""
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
    """The stem that every word is indexed by: English rules for Latin letters, Russian ones for Cyrillic."""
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
    """Consonants and vowels: `happy` is `cvccv`."""
    return word.translate(_SOUNDS).replace("cy", "cv").replace("y", "c")


def _syllables(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(root: str) -> bool:
    """Whether a silent e tells this root from another: plan and plane, hop and hope."""
    shape = _shape(root)
    return shape.endswith("cvc") and shape.count("vc") == 1 and root[-1] not in "wxy"
