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
OTHER = frozenset(
    """
    au aux avec ce ces cette dans de elle est et il je la le les leur ma mes mon nous ou pas qu quand que quel
    quelle qui quoi sa ses sont sur un une vous al como con cual cuando del donde el en esta las los mi para por
    quien se su una uno che di gli il qual quale quando het een van wat waar hva hvem hvor og av jak kde kdo kdy
    gdzie kto jest na nie а без бы был была были было в во все вы где да для до его ее если есть же за и из или их к
    как какая какие какое какои когда кто ли мне мои моя мы на наш наша не нет но о об он она они от по при с со так
    там то ты у уже чем что это я де коли хто що як це та і
    ο η το τα οι και να απο με σε για την του της ειναι ποτε που τι ποιοσ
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
