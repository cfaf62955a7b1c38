"""Words that say nothing about a subject, folded. They also tell which language a text is in."""

ENGLISH = frozenset(
    """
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
    """.split()
)
GERMAN = frozenset(
    """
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
    """.split()
)
# German function words that are English words too: only a German text drops them.
FALSE_FRIENDS = frozenset("bin den die dies dir hat man mit war ware".split())
# The commonest of other languages, where they are no English or German word.
ROMANCE_ANYWHERE = frozenset(
    """
    au aux avec ce ces cette dans de elle est et il je la le les leur ma mes mon nous ou pas qu quand que quel
    quelle qui quoi sa ses sont sur un une vous al como con cual cuando del donde el en esta las los mi para por
    quien se su una uno che di gli qual quale quando na
    """.split()
)
OTHER = ROMANCE_ANYWHERE | frozenset(
    """
    het een van wat waar hva hvem hvor og av jak kde kdo kdy gdzie kto jest nie
    а без бы был была были было в во все вы где да для до его ее если есть же за и из или их к
    как какая какие какое какои когда кто ли мне мои моя мы на наш наша не нет но о об он она они от по при с со так
    там то ты у уже чем что это я де коли хто що як це та і
    ο η το τα οι και να απο με σε για την του της ειναι ποτε που τι ποιοσ
    """.split()
)
# Spanish, Portuguese, French and Italian: their other function words, which only a text in one of them drops.
ROMANCE = frozenset(
    """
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
    """.split()
)
# The same, for those that are words of English or German too, and so do not tell the language.
ROMANCE_FALSE_FRIENDS = frozenset(
    """
    a as come comment com car do dos dove du des e era fare ha han hay ho in me no non o on or os par per plus pour
    sin so son soy todo todos ton um y
    """.split()
)
# Function words as they are written. Any other word with accents means something: "thé" is not "the".
ACCENTED = frozenset(
    """
    für fürs über übrigens dafür dürfen können könnte könntest möchte müssen während wäre wären wofür würde würden hätte
    hätten à às é è où dès ça été être était étaient étais même après très él mí tú sí sé qué cuál cuáles cuándo cuánto
    cuántos cuánta cómo dónde quién está están estás más también aquí así não são você vocês até só já há dá né também
    estão nós lì là sì più può però perché già ché
    """.split()
)
# A prompt of only these and the words above is a greeting or an acknowledgement.
PLEASANTRIES = frozenset(
    """
    afternoon agreed ah ahead alright appreciate appreciated awesome bye cheers continue cool correct day done
    evening exactly excellent fine go good goodbye great haha hello help helped helps hey hi hm hmm later lol looks
    lot makes morning nah nevermind nice night nope now np oh ok okay perfect proceed right see sense sorry sounds
    sure thank thanks thx today tomorrow ty understood welcome well worked works wow yeah yep yes yup abend bald
    danke dank dankeschon erledigt funktioniert geht gehts geklappt genau gern gerne gut gute guten hallo klar
    klasse klingt mach moin morgen na nacht nee nein passt perfekt prima servus spater super tag toll tschuss
    verstanden vielen weiter merci bonjour gracias hola ciao grazie спасибо привет хорошо понятно
    """.split()
)
