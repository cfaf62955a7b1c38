"""How people say things in German. `Language` explains the fields, and `Phrases` the notation."""

from .language import Language, Phrases

_ACTS = """(?:antwort|schreib|verwend|benutz|nutz|mach|zeig|frag|erklär|formatier|halt|nenn|sag|prüf|führ|
    schick|send|plan|buch|lösch|änder|push|committ?|test|füg|setz|leg|rechn|schlag|erwähn|vermeid|verzicht|acht|
    fass|red|sortier|erinner|beginn|start|kommentier|übersetz|duz|siez|bleib|trag|stell)e?|gib|nimm|sprich|lass|
    sei|lies|empfiehl"""
_ALTERED = """(?:geändert|umgezogen|gezogen|gezügelt|gewechselt|umgestellt|verschoben|verlegt|umbenannt|
    migriert|erhöht|gesenkt|reduziert|aktualisiert|angehoben|verlängert|verkürzt|umgestiegen|gestiegen|gesunken|
    vorverlegt|vorgezogen|ersetzt|getauscht|angepasst|(?:hoch|rauf|herauf|runter|herab)(?:gesetzt|gestuft|gegangen)|
    umgeräumt|umgebucht|verlagert|upgedatet|geupdatet|verdoppelt|halbiert)"""
_NOW = r"jetzt|nun|neu|neuerdings|inzwischen|mittlerweile|ab sofort|ab jetzt|seit \w+"
_GENERALLY = """(?:immer(?! (?:noch|wieder|mehr))(?<!wie immer)(?<!noch immer)|nie(?<!noch nie)|niemals|stets|
    generell|grundsätzlich|standardmäßig|prinzipiell|jedes mal)"""
_MY = "(?:mein|unser)(?:e[mnrs]?)?"
_THE = "der|die|das|den|dem"
_WORDS = r"[^\s¸]+(?: [^\s¸]+){0¸6}?"
_NAME = r"[^\s¸]+(?: [^\s¸]+){0¸2}"
_SOFTLY = "(?: (?:bitte|mal|doch|kurz|noch|gleich|gut|auch))*"
_CAN_YOU = "(?:kannst|könntest|würdest|magst) du"
_SUPPLIED = "(?:beziehen?|kaufen?|bestellen?|holen?|bekommen?|kriegen?|mieten?|lagern?|lagere|hosten?)"
# What a standing wish about our writing is mostly about.
_STYLE = r"""\w*(?:antworten|erklärungen|einleitungen|emojis|smileys|punkte|listen|tabellen|sätze|wörter|begriffe|
    floskeln|zeichen|striche|fließtext|abkürzungen|anglizismen|kommentare|überschriften)n?"""

GERMAN = Language(
    hands_over=Phrases(r"""fass\w* …zusammen, zusammenfassen, übersetz(?:e|en)?, korrigiere?(?! .* auf ),
        umformulieren, formuliere? …um, stell dir …vor, angenommen, nehmen wir …an, sagen wir, gesetzt den fall,
        hypothetisch, theoretisch, tu so, rollenspiel, ^zum beispiel, was wäre,
        in (?:meiner|der|meinem|dem) (?:geschichte|roman|traum|beispiel), ^du bist eine?,
        schreibe? (?:mir )?eine? …(?:geschichte|gedicht|lied|dialog|szene)"""),
    material=Phrases(r"""(?:diese[mnrs]?|de[mnr]|die|das|eine[mnr]?|folgende[mnrs]?) (?:\w+ )?(?:text|seite|
        artikel|e-?mail|mail|nachricht|beitrag|readme|doku|log|ausgabe|fehlermeldung|absatz|satz|brief|anleitung|
        entwurf|webseite|kommentar), folgendes, kopiert, eingefügt, weitergeleitet, schreibt, schrieb, sagt,
        sagte, steht, geschickt, gefunden"""),
    doubt=Phrases(r"""vielleicht, vermutlich, wahrscheinlich, eventuell, evtl, möglicherweise, angeblich,
        anscheinend, wohl, scheint, wäre\w*, hätte\w*(?! .*gern), würde\w*, könnte\w*, müsste,
        sollte(?! .*\b(?:immer|nie)), dürfte,
        (?:ich|wir) (?:glaube?|denke?|vermute|dachte|hoffe|überlege|schätze|frage mich)n?, glaube? ich, überlegen,
        nicht sicher, keine ahnung, weiß (?:\w+ )?nicht, sagt, sagte, meint, meinte, glaubt, denkt, vermutet,
        erzählt, behauptet, schreibt, gesagt, gehört(?=¸|$), laut, ob, hoffentlich, irgendwann, noch nicht, scherz,
        spaß, steht(?=¸)"""),
    retraction=Phrases("""scherz, nur spaß"""),
    condition=Phrases("""wenn, falls, sofern, sobald, solange, immer wenn, jedes mal¸? wenn"""),
    question=Phrases("""was, wie, warum, wieso, weshalb, wo, wer, wen, wem, wann, welche[mnrs]?, wohin, woher,
        womit, wieviel, ist(?! (?:beschlossen|entschieden)(?:[¸:.!]|$)), sind, war, hat, hast, habt, gibt, kann,
        kannst, können, könntest, soll, sollen, sollte, muss, darf, weißt, kennst, läuft, geht, stimmt(?! nicht),
        würdest, erinnerst, magst, merkst, (?:habe?|haben|bin) (?:ich|wir), irgendwelche"""),
    order=Phrases(rf"""bitte, {_ACTS}, hilf, such, suche, finde?, erstelle?, schau, installiere?, öffne,
        ich (?:brauche?|muss|will), formuliere?, aktualisiere?, pass, mach, nenne?, \w+(?= (?:mir|mal) )"""),
    rewrites=(
        (
            r"\b((?:merk|notier|denk|vergiss|beacht|behalt|speicher)[\w ]{0,25}),? dass "
            r"((?:(?:der|die|das|mein\w*|unser\w*) )?(?:neue\w? )?\S+"
            r"(?: (?:im|beim|vom|fürs|de[rs]|(?:bei|für|von) d\w\w) \S+(?= \S*\d))?) "
            r"([^,]+) (\w+)(?=[.!?]?$)",
            r"\1: \2 \4 \3",
        ),
        (r"\b(ich) hab\b", r"\1 habe"),
        (r"^hab(?:e)? (?!ich)", "ich habe "),
        (r"^(bin|nehme?|bleibe?(?= bei)) (?!ich)", r"ich \1 "),
        (r"\b(ich (?:spiel|wohn|arbeit|nutz|fahr|nehm|zahl|trink|ess|heiß|komm|kauf|geh|steh|lern|find))\b", r"\1e"),
        (r"\b(haben? |ist |fahre )'?(nen?)\b", r"\1ei\2"),
    ),
    joint=Phrases("und, aber, also, denn, deshalb, daher"),
    clause_start=Phrases(rf"""ich, wir, {_MY}, er, sie, es,
        (?:{_THE}) (?:\S+ ){{0¸3}}(?:ist|sind|läuft|liegt|heißt|hat) (?=\S),
        (?:{_NOW}) (?:ist|sind|läuft|liegt|wohne|arbeite|fahre|nutze)n?, merke? dir, denke? …daran,
        (?:{_THE}) (?:\S+ )?\w+[tn] (?:{_NOW}), (?:{_THE}) alten? \w+, das (?:steht|gilt),
        du (?:musst|brauchst|kannst)"""),
    run_on=Phrases(r"""kannst du, könntest du, hast du, wie (?:kann|viel|lange|oft), was (?:soll|kann|muss),
        (?<=¸ )(?:\w+ )?(?:ideen|tipps|vorschläge)(?=\?),
        (?<=¸ )(?:reicht|passt|klappt|lohnt|geht) (?:das|sich) \w+, (?<=¸ )(?:welche[mnrs]?|wie|was) \w+(?=\?)"""),
    filler=Phrases(r"""ok, okay, ach(?: ja| so)?, ah, oh, also, und, aber, ja, hallo, hi, hey, moin, danke, super,
        gut, na, naja, noch (?:was|etwas|eins), bitte(?= (?:merk|notier|denk|vergiss|beacht|behalt|speicher)\w*),
        nur(?= (?:zur|damit)), na dann, so(?=¸), denn, alles klar, kurz"""),
    remember=Phrases(rf"""(?:merke?|notiere?|speichere?|merkst du) (?:dir|es dir){_SOFTLY}(?: das| folgendes)?
        (?: für später| ab)?(?:¸? dass)?,
        (?:{_CAN_YOU}|du (?:kannst|solltest|musst))(?: dir)?{_SOFTLY}(?: das| folgendes| eins)?{_SOFTLY} (?:merken|
        notieren|(?:ab)?speichern|festhalten|im (?:hinter)?kopf behalten)(?:¸? dass|(?= ?:)),
        (?:schreibe? dir{_SOFTLY} auf|halte?{_SOFTLY} fest|behalte?{_SOFTLY} im (?:hinter)?kopf|(?:notiere?|
        speichere?){_SOFTLY}(?: ab)?)(?:¸? dass|(?= ?:)), notiere?{_SOFTLY}(?=¸ (?!w\w+ |ob )),
        für (?:die|deine) (?:akten|notizen|unterlagen),
        damit (?:ich|wir|du)(?: e?s| das)? nicht (?:vergessen?|vergisst), zum (?:notieren|abspeichern),
        (?:merke|notiere?|speichere?|merken|notiz)(?= ?:),
        (?:denke? (?:bitte )?(?:daran|dran)|vergiss (?:bitte )?nicht|nicht vergessen|beachte|
        behalte? im (?:hinter)?kopf)(?:¸? dass|(?= ?[:¸])(?!.* zu \w+$)), zum merken, für(?:s| das) protokoll,
        für später, für die zukunft(?=:), (?:merke?|notiere?)(?=¸ dass)¸ dass"""),
    aside=Phrases("""übrigens, zur info(?:rmation)?, fyi, btw, damit du(?:'s| es| bescheid)? weißt, nebenbei,
        wichtig(?=:), zur erinnerung, (?:kleiner )?hinweis(?=:), zum hintergrund, info(?=:), zur kenntnis,
        (?:bevor|ehe) ich(?:'s| es| das) vergesse, gut zu wissen(?=:), der vollständigkeit halber,
        (?:nur )?falls (?:du(?:'s| das| es| die| den) (?:mal |später |noch )*(?:brauchst|wissen musst)|(?:das|
        es) (?:mal )?(?:wichtig|relevant) (?:ist|wird)|(?:ich|jemand) (?:mal |später |danach )*frag[et])"""),
    correction=Phrases("""nein, nee, (?:kleine |kurze )?(?:korrektur|änderung),
        (?:kleines |kurzes )?update(?= ?[:¸–-]), falsch, sorry, moment,
        (?:das )?stimmt (?:so )?nicht(?: mehr| ganz)?, das ist (?:falsch|veraltet|nicht mehr aktuell|überholt),
        planänderung, mein fehler, entschuldigung, ich meinte, achtung, das hat sich geändert, quatsch, vertippt,
        (?:tippfehler|zahlendreher)(?= ?[:¸])"""),
    decided=Phrases("""(?:die )?(?:entscheidung|beschluss)(?: ist gefallen| steht| getroffen)?(?= ?[:¸.!–-]),
        (?:(?:es )?ist )?(?:entschieden|beschlossen)(?= ?[:.!]|¸ (?!dass)),
        (?:ich habe mich|wir haben uns) entschieden(?= ?[:.!]),
        (?:(?:es |jetzt )?steht fest|abgemacht|beschlossene sache)(?= ?[:¸.!–])"""),
    remember_that=Phrases("""(?:bitte )?(?:merke?|notiere?) dir das(?: bitte)?, bitte (?:merken|notieren),
        vergiss das nicht, (?<=¸ )nicht vergessen, denke? …(?:daran|dran)$, schreibe? dir das auf,
        behalte? das im (?:hinter)?kopf, (?:das )?(?:kannst|solltest|musst) du dir (?:mal )?(?:merken|notieren),
        das gilt (?:immer|generell|ab jetzt)"""),
    settled=Phrases("""das steht (?:jetzt )?fest, (?:und )?dabei bleibt(?:'s| es), es bleibt dabei,
        (?<=¸ )(?:bleibt dabei|steht fest|(?:das )?ist (?:jetzt )?(?:entschieden|beschlossen|fix|final)|endgültig|
        beschlossene sache|ende der diskussion)"""),
    courtesy=Phrases("""danke, bitte, haha, in deinen (?:notizen|unterlagen)"""),
    speaker=Phrases("ich, wir, (?:der |die )?(?:nutzer|benutzer|user)(?:in)?"),
    pronoun=Phrases(f"""er, sie, es,
        (?:{_THE})(?: neue)?(?= (?:ist|sind|läuft|laufen|liegt|liegen|steht|stehen|heißt|lautet|kostet|(?:geh|komm)
        (?:t|en) jetzt))"""),
    stranger=Phrases("""jemand, alle, viele, andere, man, leute, ^du"""),
    possessive=Phrases(_MY),
    article=Phrases(f"{_THE}, ein(?:e[mnr]?)?"),
    not_in_subject=Phrases(r"""ich, wir, du, er, sie, es, man, mir, mich, dies(?:e[mnrs]?)?, da, dort, hier,
        was, wie, wo, dass, dein\w*, alles, nichts, etwas, jemand, nicht, kein\w*, kann, soll, muss, will, war,
        ^eine?, so, dann"""),
    fronted=Phrases(rf"""(?:seit|ab) (?:dem |letzte[mr] |diese[mr] |nächste[mr] |\d+\. )?\w+, {_NOW},
        eigentlich, zu ?hause, hier, künftig, (?:in|für) (?:diese[ms]|unsere?m?) (?:repo|repository|projekt|team),
        bei uns, (?:mon|diens|donners|frei|sams|sonn)tags, mittwochs,
        (?:am|jeden|immer) (?:(?:mon|diens|donners|frei|sams|sonn)tags?|mittwochs?)"""),
    adverb=Phrases(f"""{_NOW}, übrigens, eigentlich, auch, aktuell, derzeit, immer, meistens, normalerweise,
        nur, doch, ja, schon, nämlich, wieder, stark, sehr, endlich, kürzlich, sich, gestern, vorgestern,
        letzte[ns]? (?:woche|monat|jahr), am wochenende, neulich"""),
    locative=Phrases("in, im, auf, an, am, bei, beim, unter, hinter, neben, über, vor, nach, zu, zum, zur, ins"),
    negation=Phrases(r"nicht, nie, niemals, kein\w*, ohne, vermeide?, hasse"),
    verbs={
        "name": Phrases("heißt, heißen, nennt sich"),
        "employer": Phrases("arbeitet"),
        "cost": Phrases(r"kostet, kosten(?= \S*\d| jetzt)"),
        "start": Phrases("beginnt, beginnen, startet, öffnet, fängt"),
        "end": Phrases("endet, enden, schließt, läuft(?= .* (?:ab|aus)$), gilt(?= bis)"),
        "changed": Phrases(f"(?:wurden?|ist|sind|hat|haben)(?= .*{_ALTERED})"),
        "": Phrases("""ist, sind, lautet, lauten, läuft, laufen, liegt, liegen, steht, stehen, hängt, hängen,
            gehen(?= …(?:an|nach) ), lagert, lagern, steckt, wohnt, wohnen, lebt, leben, befinde[tn] sich, beträgt,
            betragen, findet, lauscht, hört, sitzt, geht, kommt, zeigt(?= auf), trifft sich, parkt,
            (?:wird|werden)(?= .*(?:abgeholt|geleert|gesichert|gespeichert|gehostet|abgebucht|bezahlt|geliefert|
            abgelegt)), bin"""),
        "uses": Phrases("""nutzt, benutzt, verwendet, nimmt, fährt, spricht, spielt, studiert, besucht, trägt,
            isst, verträgt"""),
        "duty": Phrases("""leitet, betreut, kümmert sich, verantwortet"""),
        "has": Phrases("""hat, haben, besitzt, wiegt, gehört, mag, liebt, hasst, bevorzugt, sichert"""),
    },
    about_speaker={
        "home": Phrases("wohne?[nt]?, leben?(?= …in), (?:bin|sind)(?= …(?:nach|in|an) .*(?:gezogen|gezügelt))"),
        "employer": Phrases(r"""arbeite[nt]?(?= …(?:bei|beim|für)\b), bin(?= …bei .*angestellt),
            habe(?= …bei .*angefangen)"""),
        "job": Phrases(r"""arbeitet?(?= …als\b), bin(?= .*von beruf| (?:jetzt )?\w+(?:ler|rer|eur|ist|ent|arzt|
            ärzt|ger|ker|ner|ter)(?:in)?\b(?<!unter)(?<!immer))"""),
        "car": Phrases(r"(?:fahren?|fährt)(?= (?:\w+ ){0¸2}einen\b)"),
        "name": Phrases("heiße"),
        "age": Phrases(r"bin(?= (?:jetzt )?\d\d(?: jahre|$))"),
        "birthday": Phrases("habe(?= .*geburtstag), bin(?= .*geboren)"),
        "uses": Phrases(f"""(?:be)?nutz(?:en?|t), verwende[nt]?, hosten?, deployen?,
            (?:bin|sind|haben?)(?= .*{_ALTERED}), (?:bin|sind)(?= (?:{_NOW}) bei)"""),
        "has": Phrases(rf"""(?:war|bin(?= seit))(?= (?:seit |über |fast )*\w+ jahren? (?!alt|zu|nicht)\w),
            heizen?(?= …mit ), (?:treffen uns|proben|trainieren|öffnen|schließen)(?= (?:{_NOW}|immer|jeden)\b),
            (?:betreibe|führe|leite)n?(?= eine?n? ), bin(?= \w*(?:wart|vorstand|vorsitzender?|mitglied)(?:in)? ),
            habe(?= (?:über |fast )?\w+ jahre .*(?:gearbeitet|unterrichtet|gelebt)),
            bin(?= (?:gelernte|ausgebildete|studierte)r? | \S+ (?:cm|m) groß),
            (?:versenden|verschicken|verkaufen)(?= …(?:mit|über|per) ), besitzen?, sprechen?, studiere, unterrichte,
            spiele, wiege, (?:be)?zahlen?, verdiene, parke, trage, vertrage,
            nehme(?= .*(?:\d ?(?:mg|µg)|täglich|jeden)), (?:esse|trinke|rauche)n?(?= .*(?:kein|nie)), komme(?= aus),
            lerne, arbeite(?= .*(?:\d|tags|homeoffice|teilzeit|remote)),
            \w+en?(?= .*\b(?:jeden \w+|\w+tags|mittwochs)\b),
            haben?(?= …(?:kind|kinder|sohn|söhne|tochter|töchter|enkel\w*|pferde?|hühner|\w*kühe|schafe|ziegen|
            \w*völker|mitarbeiter\w*|angestellte|mitglieder|hunde?|katzen?|kater|bruder|brüder|schwestern?|
            \w*allergie|\w*intoleranz|diabetes|asthma|namens|schuhgröße|blutgruppe)\b),
            (?:liebe|mag|hasse)(?! (?:es|das|den|die|dich|dein\w*|wie|nicht$)\b),
            (?:esse|trinke|fliege|fahre|arbeite|kaufe|koche|gehe|stehe|zahle|buche)(?= (?:immer|nie|meistens|nur|
            normalerweise)\b), habe(?= …immer \w+$)"""),
        "keeps": Phrases("haben?(?= eine?n? )"),
    },
    any_verb=Phrases(rf"""(?!(?:zeigt|gibt|liefert|sieht|braucht|macht|wirft|meldet|nicht|jetzt|mit|seit|
        nervt)\b)\w{{3¸}}t(?= \S+ \S), \w{{3¸}}e[rl]?n(?= (?:(?:{_NOW}) )?(?:bei|auf|im|in) ),
        (?:darf|braucht|kann)(?= …\d\S* (?:kg|t|tonnen|liter|bar|volt|v|watt|kw|personen)\b)"""),
    reshaped=Phrases(rf"""^(?:ich habe|wir haben) (?:(?:{_NOW}|gestern|heute) )?(?!(?:auf|von|zu)\b)
        (?P<subject>{_WORDS}) (?P<value>(?:auf|nach|zu[mr]?|in|ins) .+) {_ALTERED},
        ^(?:ich habe|wir haben) (?:jetzt )?eine?n? (?P<subject>neue[ns]? [^\s¸:]+)[¸:]? (?P<value>.+),
        ^(?P<subject>{_WORDS} hat (?:jetzt )?eine?n? neue[ns]? [^\s¸:]+)[¸:]? (?P<value>.+),
        ^(?P<subject>(?:{_MY} )?neue[rs]? {_WORDS})(?::|(?:¸| [-–=])(?= \S*\d)) (?P<value>.+),
        ^(?P<subject>(?:{_THE}|{_MY}) [^\s¸]+|[^\s¸]+) {_SUPPLIED} (?:ich|wir)(?: (?:{_NOW}|immer|
        nur))* (?P<value>(?:vo[nm]|beim?|über|im|in) .+),
        ^(?P<subject>(?:{_THE}|{_MY}) [^\s¸]+) (?:habe? ich|haben wir) (?:{_NOW}) (?P<value>(?:beim?|im|in|auf) .+),
        ^(?:ich|wir) {_SUPPLIED} (?:(?:{_NOW}) )?(?P<subject>{_MY} [^\s¸]+|(?:{_THE}) [^\s¸]+(?= (?:{_NOW}|immer) ))
        (?: (?:{_NOW}|immer|nur))* (?P<value>(?:vo[nm]|beim?|über|im|in) .+),
        ^(?P<value>(?!(?:das|es|hier|er|sie|{_NOW})\b){_WORDS}) ist (?:jetzt )?(?P<subject>{_MY} {_WORDS})$,
        ^(?P<subject>(?:(?!\b(?:ist|sind|wurden?|hat|haben?|ich|wir)\b)[^\s¸]+ ){{1¸6}})(?:{_ALTERED}|jetzt|
        neu) (?P<value>(?:(?:auf|nach|am|um|bei|in|im) |\S*\d).*)"""),
    assigns=Phrases(rf"""^(?:um |für )?(?P<subject>(?:die|das|den|{_MY}) {_NAME}?) (?:(?:macht|liefert)
        (?! (?:(?:{_NOW}) )?\S+$)|erledigt|übernimmt|betreut|verwaltet|wartet|führt|leitet|organisiert|pflegt|
        kümmert sich|ist(?= .*zuständig$))(?: (?:{_NOW}|ab \w+|bei uns|für uns|immer|
        die(?= firma)))* (?P<value>{_NAME}?)(?: zuständig)?$,
        ^(?P<subject>den [^\s¸]+) hat(?: (?:{_NOW}))? (?P<value>{_NAME})$,
        ^(?P<value>{_NAME}?) (?:macht|erledigt|übernimmt|betreut|verwaltet|liefert|kümmert sich)(?: (?:{_NOW}|
        bei uns|um))* (?P<subject>(?:die|das|den|{_MY}) [^\s¸]+)$,
        ^(?P<subject>(?:{_MY} )?neue[rs]? {_NAME})(?:¸| [-–]) (?P<value>{_NAME})$"""),
    role=Phrases(r"(?:als|(?<!uns )(?<!mich )fürs?) (?P<subject>(?:(?:d\w\w|unser\w*|mein\w*) )?[^\s¸]+)"),
    change=Phrases(rf"""{_NOW}, neue[mnrs]?, nicht mehr, statt, anstatt, sondern, künftig,
        ab (?:dem|nächste\w|\w+), {_ALTERED}, doch"""),
    former=Phrases(rf"""(?P<cut>vo[nm] (?P<former>{_WORDS}) )(?:auf|zu[mr]?|nach|in) .*(?:{_ALTERED}|wechseln|
        umzusteigen), (?P<cut>(?:nicht|kein\w*)(?: mehr)? (?P<former>{_WORDS})¸? sondern ),
        \S+?(?P<cut>(?:¸| und| -) nicht(?: mehr)? (?P<former>{_WORDS}))$,
        \S+?(?P<cut>¸? (?:an)?statt (?P<former>(?:(?:am|um|auf|im|in|bei|de[mr]) )?[^\s¸]+(?: uhr)?)),
        lieber …\S+(?P<cut> als (?P<former>{_WORDS}))$,
        \S+?(?P<cut>(?:¸ | \()(?:vorher|früher|bisher|war) (?P<former>{_WORDS})\)?)$,
        haben? (?P<cut>(?P<former>{_WORDS}) )durch"""),
    ended=Phrases(r"nicht mehr, kein\w* …mehr, verkauft, gekündigt, abgeschafft, aufgehört, früher"),
    amends=Phrases(rf"""^(?!.* (?:im|in (?:de[mr]|allen)|den|meinen) (?:\w*text|entwurf|beispiel|code|datei|config))
        (?:bitte )?(?:(?:aktualisier|änder|korrigier|berichtig|setz(?=e? {_MY}))e?|{_CAN_YOU}(?=.* (?:ändern|
        aktualisieren|korrigieren))){_SOFTLY} (?P<subject>(?:{_MY}|{_THE}) {_WORDS}){_SOFTLY} (?P<value>(?:auf|
        zu) .+?)(?: ändern| aktualisieren| korrigieren| ab)?\W*$,
        ^(?:bitte )?(?P<subject>(?:(?:{_MY}|{_THE}) )?{_NAME}?)(?: bitte)? (?P<value>auf .+) (?:ändern|
        aktualisieren|korrigieren)$"""),
    ceased=Phrases("""nicht mehr, früher"""),
    addition=Phrases("auch, noch eine?n?, zweite[mnrs]?, außerdem, zusätzlich, weitere[mnrs]?, andere[mnrs]?"),
    standing=Phrases(rf"""^(?:bitte |in diesem \w+ )?(?:{_ACTS}|bitte) .*\b(?<!wort ){_GENERALLY},
        ^{_GENERALLY} .*\w+en$,
        ^(?:ich (?:möchte|will|mag|hätte|nutze|verwende)|du (?:sollst|darfst|kannst)|wir (?:nutzen|verwenden|
        schreiben|machen|deployen|mergen|committen|pushen|testen)) …{_GENERALLY},
        (?:soll|sollen|muss|müssen|darf|dürfen) …{_GENERALLY},
        (?:^(?:{_ACTS}|bitte|ich möchte|ich will) …|^)(?:ab (?:jetzt|sofort)|von (?:nun|jetzt) an|in zukunft|
        (?:zu)?künftig)(?! (?:ist|sind|läuft|liegt|heißt|wohne|arbeite|kostet|beginnt|findet)\b), ^ich bevorzuge,
        ^ich (?:mag|habe?|arbeite|nutze|trinke|esse|lese|schreibe|fahre|fliege|sitze) …(?:lieber|am liebsten),
        ^mir (?:ist|sind) …lieber, ^\w+ (?:hätte|möchte|will) ich (?:gerne? |bitte )?{_GENERALLY},
        ^am besten gefallen mir …{_STYLE}, ^keine? {_STYLE}¸? {_GENERALLY}$,
        ^(?!(?:{_THE}|es|\w+tag|mittwoch) )…(?:ist|sind) mir …lieber,
        ^am liebsten (?:habe?|mag|arbeite|nutze|lese) ich,
        ^(?!(?:{_THE}) )…{_STYLE} (?:mag|bevorzuge|will|möchte) ich,
        ^ich (?:(?:will|möchte|mag) keine|stehe nicht (?:so )?auf|hätte lieber) …{_STYLE}, ^sag …du zu mir,
        ^(?:bei|in|für) …{_GENERALLY} .*(?:nutzen|verwenden|schreiben|angeben|nennen|setzen|lassen)$,
        ¸ (?:generell|grundsätzlich|und zwar immer)$,
        ^(?:ich kann (?!(?:{_THE}|es) )…|(?!(?:{_THE}) )…kann ich )(?:gar |überhaupt )?nicht (?:leiden|ausstehen|
        ab$), ^(?:mich (?:nerven|stören)|ich bin kein (?:großer )?(?:fan|freund) von) (?!(?:{_THE}) )…{_STYLE},
        ^(?!(?:{_THE}) )…{_STYLE} (?:nerven|stören) mich,
        ^ich finde (?!(?:{_THE}) )…{_STYLE} …(?:besser|angenehmer|übersichtlicher|furchtbar|nervig),
        ^…\w+ (?:{_ACTS}|möchte|will) ich (?:grundsätzlich|generell|prinzipiell|standardmäßig),
        ^\w+ (?:bitte )?(?:künftig|in zukunft) (?:bitte|immer|nur|im|in|als|mit|ohne),
        ^(?:bitte )?(?:nenne?|duze?|sieze?) mich, ^du kannst mich …(?:duzen|nennen), ^sprich mich …an, ^hör auf,
        ^(?:bitte )?keine \w+ mehr,
        ^(?:immer wenn|jedes mal¸? wenn|wenn (?:du|ich dich|ich nach)) .*¸ (?:dann )?(?:bitte|{_ACTS}),
        ^ich mag es (?:nicht)?¸? ?wenn du, ^regel(?=:), ^halte? (?:deine |die )?antworten, bitte {_GENERALLY}"""),
    favours=Phrases(r"""bevorzug\w*, lieber, am liebsten, lieblings\w*"""),
    obligation=Phrases(r"""soll\w*, muss, müssen, darf, dürfen, bitte, du"""),
    decision=Phrases(r"""(?:habe|haben|hat|ist|wurde) .*(?:entschieden|beschlossen|geeinigt|festgelegt|
        entschlossen), ^die (?:entscheidung|wahl) (?:ist|fiel),
        wir (?:setzen …auf|bleiben bei|nehmen(?! an\b| uns)), (?:nehmen|setzen) wir(?! uns| an\b), es bleibt bei,
        (?:wir haben|(?:vorstand|mehrheit) hat) .*(?:für|gegen) .* gestimmt,
        ^(?:ich (?:mache?|nehme)|wir \w+) .*¸ (?:punkt|basta)$,
        (?:vorstand|\w*versammlung|team|\w*leitung) hat .*(?:abgelehnt|genehmigt|abgesegnet)"""),
    picks=Phrases(rf"""^ich (?:nehme(?= .* (?:für|fürs|als) )|bleibe? bei|entscheide mich für),
        ^dann (?:(?:nehme?|bleibe?) ich(?! an| mal)|eben|halt),
        ^(?:es wird|dann wird(?:'s| es))(?: jetzt| doch| also)*(?= (?:{_THE}) | \S+ (?:für|als) ),
        (?:macht|gewinnt) das rennen, bekommt den (?:zuschlag|auftrag)"""),
    trait=Phrases(r"""allergisch, \w*intolerant, vegetarier(?:in)?, vegetarisch, vegan(?:er|erin)?,
        diabetiker(?:in)?, linkshänder(?:in)?, farbenblind, schwanger, pensioniert, verheiratet, geschieden,
        selbst(?:st)?ändig, zuständig, verantwortlich, jahre alt, lieblings\w+, standard\w*, geburtstag,
        (?:gegen|auf|für) …(?:allergisch|zuständig|verantwortlich), bei …\w*versichert"""),
    hosted=Phrases(f"""läuft, laufen, gehostet, wohnt, lebt, installiert, jetzt, {_SUPPLIED} wir"""),
    this_project=Phrases("(?:diese[ms]|unsere?m?|im|das) (?:repo|repository|projekt), dieser (?:codebase|app), hier"),
    passing=Phrases(rf"""^(?!.*(?:entschieden|beschlossen|neu|{_ALTERED})).*(?<!seit )(?<!ab )\b(?:heute|
        diese woche), (?<!ab )(?<!jeden )(?<!am )morgen, gerade, grad, momentan, im moment, vorerst, erstmal,
        diesmal, dieses mal, ausnahmsweise, vorübergehend, gleich, schon wieder, unterwegs, fast, bisher(?! \S+$),
        in \d+ minuten, für diese[ns]? (?!repo|projekt)\w+, im urlaub"""),
    trouble=Phrases(r"""kaputt, \w*fehler\w*, fehlgeschlagen, schlägt fehl, stürzt, abgestürzt, langsam, down,
        offline, leer, voll, falsch, defekt, spinnt, problem\w*, bug, fehlt,
        (?:geht|läuft|funktioniert|startet|klappt|lädt) (?:\w+ )?nicht(?! mehr \w), nicht erreichbar, immer noch,
        zu (?:\w+)(?<!hause)$, krank, erkältet, fieber, verspätung, komisch, rot$"""),
    ongoing=Phrases(r"""dabei, am \w+en$"""),
    opinion=Phrases(r"""gut, super, toll, schlecht, schön, furchtbar, schrecklich, nervig, langweilig, blöd, doof,
        cool, chaos, katastrophe, witz, besser, beste\w?, schwer, schwierig, einfach, interessant, perfekt, fertig,
        müde, richtig, egal, echt, so, mist, müll, schrott, quatsch, hammer, süß, ok"""),
    at_hand=Phrases(r"""(?:\S+ )*(?:\w*fehler|problem|frage|antwort|ergebnis|ausgabe|idee|ding|sache|grund|ziel|
        aufgabe|lösung|\w*meldung|beispiel|variable|funktion|methode|schleife|zeile|wert|button|ursache|rest|wetter|
        summe|vermutung), code, tests?, build, skript, programm, datei, klasse, seite, text, liste, tabelle, plan,
        zeit, leben, tag, kopf, meeting, termin, zug, bus, temperatur, platte, akku"""),
    pointing=Phrases(r"""diese[mnrs]?(?! (?:repo|projekt|jahr|monat|woche|app|code)), das$, das hier, oben,
        unten$, option \w+, variante \w+, dein\w* vorschlag, (?:erste|zweite|dritte|letzte)n? (?:option|variante)"""),
)
