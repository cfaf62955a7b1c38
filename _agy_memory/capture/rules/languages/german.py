"""How people say things in German. `Language` explains the fields, and `Phrases` the notation."""

from .language import Language, Phrases

_ACTS = """(?:antwort|schreib|verwend|benutz|nutz|mach|zeig|frag|erklär|formatier|halt|nenn|sag|prüf|führ|
    schick|send|plan|buch|lösch|änder|push|committ?|test|füg|setz|leg|rechn|schlag|erwähn|vermeid|verzicht|acht|
    fass|red|sortier|erinner|beginn|start|kommentier|übersetz|duz|siez|bleib|trag|stell)e?|gib|nimm|sprich|lass|
    sei|lies|empfiehl"""
_ALTERED = """(?:geändert|umgezogen|gezogen|gezügelt|gewechselt|umgestellt|verschoben|verlegt|umbenannt|
    migriert|erhöht|gesenkt|reduziert|aktualisiert|angehoben|verlängert|verkürzt|umgestiegen|gestiegen|gesunken|
    vorverlegt|ersetzt)"""
_NOW = r"jetzt|nun|neu|neuerdings|inzwischen|mittlerweile|ab sofort|ab jetzt|seit \w+"
_GENERALLY = """(?:immer(?! (?:noch|wieder|mehr))(?<!wie immer)(?<!noch immer)|nie(?<!noch nie)|niemals|stets|
    generell|grundsätzlich|standardmäßig|prinzipiell|jedes mal)"""
_MY = "(?:mein|unser)(?:e[mnrs]?)?"
_THE = "der|die|das|den|dem"
_WORDS = r"[^\s¸]+(?: [^\s¸]+){0¸6}?"

GERMAN = Language(
    hands_over=Phrases(r"""fass\w* …zusammen, zusammenfassen, übersetz(?:e|en)?, korrigiere?, umformulieren,
        formuliere? …um, stell dir …vor, angenommen, nehmen wir …an, sagen wir, gesetzt den fall, hypothetisch,
        theoretisch, tu so, rollenspiel, ^zum beispiel, was wäre,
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
        nicht sicher, keine ahnung, weiß (?:\w+ )?nicht, sagt, sagte, meint, meinte, behauptet, schreibt, gesagt,
        gehört(?=¸|$), laut, ob, hoffentlich, irgendwann, noch nicht, scherz, spaß, steht(?=¸)"""),
    retraction=Phrases("""scherz, nur spaß"""),
    condition=Phrases("""wenn, falls, sofern, sobald, solange, immer wenn, jedes mal¸? wenn"""),
    question=Phrases("""was, wie, warum, wieso, weshalb, wo, wer, wen, wem, wann, welche[mnrs]?, wohin, woher,
        womit, wieviel, ist, sind, war, hat, hast, habt, gibt, kann, kannst, können, könntest, soll, sollen,
        sollte, muss, darf, weißt, kennst, läuft, geht, stimmt(?! nicht), würdest, erinnerst,
        (?:habe?|haben|bin) (?:ich|wir), irgendwelche"""),
    order=Phrases(rf"""bitte, {_ACTS}, hilf, such, suche, finde?, erstelle?, schau, installiere?, öffne,
        ich (?:brauche?|muss|will), formuliere?, aktualisiere?, pass, mach, nenne?, \w+(?= (?:mir|mal) )"""),
    rewrites=(
        (
            r"\b((?:merk|notier|denk|vergiss|beacht)[\w ]{0,25}),? dass "
            r"((?:(?:der|die|das|mein\w*|unser\w*) )?(?:neue\w? )?\S+) "
            r"([^,]+) (\w+)(?=[.!?]?$)",
            r"\1: \2 \4 \3",
        ),
        (r"\b(ich) hab\b", r"\1 habe"),
        (r"^hab(?:e)? (?!ich)", "ich habe "),
        (r"^bin (?!ich)", "ich bin "),
    ),
    joint=Phrases("und, aber, also, denn, deshalb, daher"),
    clause_start=Phrases(rf"""ich, wir, {_MY}, er, sie, es,
        (?:{_THE}) (?:\S+ ){{0¸3}}(?:ist|sind|läuft|liegt|heißt|hat) (?=\S),
        (?:{_NOW}) (?:ist|sind|läuft|liegt|wohne|arbeite|fahre|nutze)n?, merke? dir, denke? …daran,
        (?:{_THE}) (?:liegen|laufen|stehen|steht|hängt|heißen|kostet) (?:{_NOW}), das (?:steht|gilt)"""),
    run_on=Phrases("kannst du, könntest du, hast du, wie (?:kann|viel|lange|oft), was (?:soll|kann|muss)"),
    filler=Phrases(r"""ok, okay, ach(?: ja| so)?, ah, oh, also, und, aber, ja, hallo, hi, hey, moin, danke,
        super, gut, na, naja, noch (?:was|etwas|eins), bitte(?= (?:merk|notier|denk|vergiss|beacht)\w*),
        nur(?= (?:zur|damit)), denn, alles klar, kurz"""),
    remember=Phrases(r"""(?:merke?|notiere?) (?:dir|es dir)
        (?: bitte| mal| doch)*(?: das| folgendes)?(?: für später)?(?:¸? dass)?,
        (?:kannst|könntest) du dir (?:bitte )?(?:merken|notieren)(?:¸? dass)?,
        (?:merke|notiere?|speichere?|merken|notiz)(?= ?:), (?:denke? (?:bitte )?(?:daran|dran)|
        vergiss (?:bitte )?nicht|nicht vergessen|beachte|behalte? im (?:hinter)?kopf)(?:¸? dass|(?= ?[:¸])
        (?!.* zu \w+$)), zum merken, für(?:s| das) protokoll, für später, für die zukunft(?=:),
        (?:merke?|notiere?)(?=¸ dass)¸ dass"""),
    aside=Phrases("""übrigens, zur info(?:rmation)?, fyi, btw, damit du(?:'s| es| bescheid)? weißt, nebenbei,
        wichtig(?=:), zur erinnerung, (?:kleiner )?hinweis(?=:), zum hintergrund, info(?=:)"""),
    correction=Phrases("""nein, nee, (?:kleine |kurze )?(?:korrektur|änderung),
        (?:kleines |kurzes )?update(?= ?[:¸–-]), falsch, sorry, moment,
        (?:das )?stimmt (?:so )?nicht(?: mehr| ganz)?, das ist (?:falsch|veraltet|nicht mehr aktuell|überholt),
        planänderung, mein fehler, entschuldigung, ich meinte, achtung, das hat sich geändert, quatsch"""),
    decided=Phrases("""(?:die )?(?:entscheidung|beschluss)(?: ist gefallen| steht| getroffen)?(?= ?[:¸.!–-]),
        (?:es ist )?(?:entschieden|beschlossen)(?= ?[:.!]), (?:ich habe mich|wir haben uns) entschieden(?= ?[:.!])"""),
    remember_that=Phrases("""(?:bitte )?(?:merke?|notiere?) dir das(?: bitte)?, bitte (?:merken|notieren),
        vergiss das nicht, (?<=¸ )nicht vergessen, denke? …(?:daran|dran)$, das steht (?:jetzt )?fest,
        das gilt (?:immer|generell|ab jetzt)"""),
    courtesy=Phrases("""danke, bitte, haha"""),
    speaker=Phrases("ich, wir, (?:der |die )?(?:nutzer|benutzer|user)(?:in)?"),
    pronoun=Phrases(f"""er, sie, es,
        (?:{_THE})(?: neue)?(?= (?:ist|sind|läuft|laufen|liegt|liegen|steht|stehen|heißt|lautet|kostet))"""),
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
            wohnt, wohnen, lebt, leben, befinde[tn] sich, beträgt, betragen, findet, lauscht, hört, sitzt, geht,
            kommt, zeigt(?= auf), trifft sich, parkt, (?:wird|werden)(?= .*(?:abgeholt|geleert|gesichert|
            gespeichert|gehostet|abgebucht|bezahlt|geliefert|abgelegt)), bin"""),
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
        "has": Phrases(r"""besitzen?, sprechen?, studiere, unterrichte, spiele, wiege, (?:be)?zahlen?, verdiene,
            parke, trage, vertrage, nehme(?= .*(?:\d ?(?:mg|µg)|täglich|jeden)),
            (?:esse|trinke|rauche)n?(?= .*(?:kein|nie)), komme(?= aus), lerne,
            arbeite(?= .*(?:\d|tags|homeoffice|teilzeit|remote)),
            \w+en?(?= .*\b(?:jeden \w+|\w+tags|mittwochs)\b), haben?(?= …(?:kind|kinder|sohn|söhne|tochter|
            töchter|hunde?|katzen?|kater|bruder|brüder|schwestern?|\w*allergie|\w*intoleranz|diabetes|asthma|
            namens|schuhgröße|blutgruppe)\b),
            (?:liebe|mag|hasse)(?! (?:es|das|den|die|dich|dein\w*|wie|nicht$)\b), (?:esse|trinke|fliege|fahre|
            arbeite|kaufe|koche|gehe|stehe|zahle|buche)(?= (?:immer|nie|meistens|nur|normalerweise)\b),
            habe(?= …immer \w+$)"""),
        "keeps": Phrases("haben?(?= eine?n? )"),
    },
    any_verb=Phrases(r"""(?!(?:zeigt|gibt|liefert|sieht|braucht|macht|wirft|meldet|nicht|jetzt|mit|seit|
        nervt)\b)\w{3¸}t(?= \S+ \S), \w{3¸}e[rl]?n(?= (?:bei|auf|im|in) )"""),
    reshaped=Phrases(rf"""^(?:ich habe|wir haben) (?:(?:{_NOW}|gestern|heute) )?(?!(?:auf|von|zu)\b)
        (?P<subject>{_WORDS}) (?P<value>(?:auf|nach|zu[mr]?|in|ins) .+) {_ALTERED},
        ^(?:ich habe|wir haben) (?:jetzt )?eine?n? (?P<subject>neue[ns]? [^\s¸:]+)[¸:]? (?P<value>.+),
        ^(?P<subject>{_WORDS} hat (?:jetzt )?eine?n? neue[ns]? [^\s¸:]+)[¸:]? (?P<value>.+),
        ^(?P<subject>(?:{_MY} )?neue[rs]? {_WORDS}): (?P<value>.+),
        ^(?P<value>(?!(?:das|es|hier|er|sie|{_NOW})\b){_WORDS}) ist (?:jetzt )?(?P<subject>{_MY} {_WORDS})$,
        ^(?P<subject>(?:(?!\b(?:ist|sind|wurden?|hat|haben?|ich|wir)\b)[^\s¸]+ ){{1¸6}})(?:{_ALTERED}|jetzt|
        neu) (?P<value>(?:(?:auf|nach|am|um|bei|in|im) |\S*\d).*)"""),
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
    amends=Phrases(f"""^(?:bitte )?(?:aktualisiere?|ändere?)
        (?: bitte)? (?P<subject>{_MY} {_WORDS}) (?P<value>(?:auf|zu) .+)"""),
    ceased=Phrases("""nicht mehr, früher"""),
    addition=Phrases("auch, noch eine?n?, zweite[mnrs]?, außerdem, zusätzlich, weitere[mnrs]?, andere[mnrs]?"),
    standing=Phrases(rf"""^(?:bitte |in diesem \w+ )?(?:{_ACTS}|bitte) .*\b{_GENERALLY}, ^{_GENERALLY} .*\w+en$,
        ^(?:ich (?:möchte|will|mag|hätte|nutze|verwende)|du (?:sollst|darfst|kannst)|wir (?:nutzen|verwenden|
        schreiben|machen|deployen|mergen|committen|pushen|testen)) …{_GENERALLY},
        (?:soll|sollen|muss|müssen|darf|dürfen) …{_GENERALLY}, (?:^(?:{_ACTS}|bitte|ich möchte|ich will) …|^)
        (?:ab (?:jetzt|sofort)|von (?:nun|jetzt) an|in zukunft|(?:zu)?künftig)(?! (?:ist|sind|läuft|liegt|heißt|
        wohne|arbeite|kostet|beginnt|findet)\b), ^ich bevorzuge,
        ^ich (?:mag|habe?|arbeite|nutze|trinke|esse|lese|schreibe|fahre|fliege|sitze) …(?:lieber|am liebsten),
        ^mir (?:ist|sind) …lieber, ^(?:bitte )?(?:nenne?|duze?|sieze?) mich, ^du kannst mich …(?:duzen|nennen),
        ^sprich mich …an, ^hör auf, ^(?:bitte )?keine \w+ mehr,
        ^(?:immer wenn|jedes mal¸? wenn|wenn (?:du|ich dich|ich nach)) .*¸ (?:dann )?(?:bitte|{_ACTS}),
        ^ich mag es (?:nicht)?¸? ?wenn du, ^regel(?=:), ^halte? (?:deine |die )?antworten, bitte {_GENERALLY}"""),
    favours=Phrases(r"""bevorzug\w*, lieber, am liebsten, lieblings\w*"""),
    obligation=Phrases(r"""soll\w*, muss, müssen, darf, dürfen, bitte, du"""),
    decision=Phrases(r"""(?:habe|haben|hat|ist|wurde) .*(?:entschieden|beschlossen|geeinigt|festgelegt|
        entschlossen), ^die (?:entscheidung|wahl) (?:ist|fiel), wir (?:setzen …auf|bleiben bei|nehmen(?! an\b)),
        (?:nehmen|setzen) wir, es bleibt bei"""),
    trait=Phrases(r"""allergisch, \w*intolerant, vegetarier(?:in)?, vegetarisch, vegan(?:er|erin)?,
        diabetiker(?:in)?, linkshänder(?:in)?, farbenblind, schwanger, pensioniert, verheiratet, geschieden,
        selbst(?:st)?ändig, zuständig, verantwortlich, jahre alt, lieblings\w+, standard\w*, geburtstag,
        (?:gegen|auf|für) …(?:allergisch|zuständig|verantwortlich), bei …\w*versichert"""),
    hosted=Phrases("""läuft, laufen, gehostet, wohnt, lebt, installiert, jetzt"""),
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
    opinion=Phrases(r"""gut, super, toll, schlecht, schön, furchtbar, schrecklich, nervig, langweilig, blöd,
        doof, cool, chaos, katastrophe, witz, besser, beste\w?, schwer, schwierig, einfach, interessant, perfekt,
        fertig, müde, richtig, egal, echt, so, mist, hammer, süß, ok"""),
    at_hand=Phrases(r"""(?:\S+ )*(?:\w*fehler|problem|frage|antwort|ergebnis|ausgabe|idee|ding|sache|grund|ziel|
        aufgabe|lösung|\w*meldung|beispiel|variable|funktion|methode|schleife|zeile|wert|button|ursache|rest|
        wetter|summe|vermutung), code, tests?, build, skript, datei, klasse, seite, text, liste, tabelle, plan,
        zeit, leben, tag, kopf, meeting, termin, zug, bus, temperatur, platte, akku"""),
    pointing=Phrases(r"""diese[mnrs]?(?! (?:repo|projekt|jahr|monat|woche|app|code)), das$, das hier, oben,
        unten$, option \w+, variante \w+, dein\w* vorschlag, (?:erste|zweite|dritte|letzte)n? (?:option|variante)"""),
)
