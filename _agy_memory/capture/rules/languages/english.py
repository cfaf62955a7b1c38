"""How people say things in English. `Language` explains the fields, and `Phrases` the notation."""

from .language import Language, Phrases

_ACTS = """use|answer|reply|respond|write|keep|give|show|ask|run|add|put|make|include|avoid|format|explain|tell|
    call|check|commit|push|send|start|end|prefer|suggest|recommend|mention|address|speak|talk|be|assume|create|
    delete|remove|touch|edit|change|modify|book|schedule|list|cite|sort|name|indent|wrap|skip|deploy|test|merge|
    rebase|squash|sign|quote|convert|translate|provide|default|stick|leave|pin|install|update|log|store|save|
    confirm|warn|remind|follow|treat|set|round|print|return|open|read|force-push|force|hardcode|apologi[sz]e|say|
    spell|refer|plan|order|pick|choose|share|let|summari[sz]e|double-check|verify|lint|prefix|bump|mock|import|
    display|offer|propose|go|do|cc|attach|link|work"""
_ALTERED = """(?:changed|moved|switched|migrated|renamed|upgraded|downgraded|updated|bumped|raised|lowered|
    increased|reduced|rescheduled|pushed|postponed|shifted|relocated|extended|shortened|dropped|cut|swapped|
    transferred|upped|hiked|doubled|halved|decreased|revised|brought(?= …forward)|rebooked|reassigned|
    repriced|renumbered)"""
_WE = "(?:i|we)(?: have)?(?: just| finally| now| recently| all| also)?"
_WORDS = r"[^\s¸]+(?: [^\s¸]+){0¸6}?"
_NAME = r"[^\s¸]+(?: [^\s¸]+){0¸2}?"
_CAN_YOU = "(?:(?:can|could|will|would) you (?:please |just |also )?)"
_SPAN = r"(?:\w+ ){1¸2}(?:years|decades?)"
# What a standing wish about our writing is mostly about.
_STYLE = r"""(?:answers|replies|responses|explanations|emojis?|bullet points|bullets|comments|jargon|lists|tables|
    prose|paragraphs|sentences|headings|summaries|examples|\w+ marks|dashes|spelling|units|small talk|filler|
    intros|introductions|preambles|caveats|clich[eé]s|acronyms|slang|disclaimers|buzzwords|abbreviations)"""
_DISLIKE = """(?:don't like|do not like|hate|dislike|detest|loathe|can't (?:stand|bear|abide)|cannot stand|
    am (?:not (?:a (?:big |huge )?fan of|keen on|fond of)|no fan of)|don't care for)"""

ENGLISH = Language(
    hands_over=Phrases(r"""summari[sz]e, translate, proofread, paraphrase, rephrase, reword, tl;?dr, pretend,
        imagine, suppose, supposing, let's say, lets assume, ^say(?= (?:i|we|my|our|the)), ^assume, assuming,
        hypothetical(?:ly)?, role-?play, act as, ^you are an?,
        in (?:my|the|this) (?:story|novel|game|campaign|dream|example|scenario), ^for (?:example|instance), ^e\.g,
        write (?:me )?an? …(?:story|poem|song|dialogue|scene|bio|joke), what if,
        (?:fix|check|correct) (?:the |my )?(?:grammar|spelling), in theory, thought experiment"""),
    material=Phrases(r"""(?:this|these|the|that|following|a|an|my|his|her|their) (?:\w+ )?(?:text|page|article|
        e-?mail|mail|message|post|readme|docs?|document|log|logs|output|error|snippet|paragraph|sentence|letter|
        review|comment|ticket|transcript|draft|site|website|blog|thread|excerpt|prompt|passage|guide|tutorial|
        manual|essay|newsletter), the following, the above, pasted?, copied, forwarded, found this, got this,
        here(?:'s| is) what, says, said, wrote, writes, reads, sent (?:me|us)"""),
    doubt=Phrases("""maybe, perhaps, probably, possibly, might, may (?:be|have|move|switch|need), could be,
        would be, would have,
        (?:i|we) (?:think|guess|believe|suspect|assume|thought|wonder|wish|hope|doubt|heard|read|bet|feel),
        not sure, no idea, unsure, wondering, thinking (?:about|of), considering, tempted, seems?, apparently,
        supposedly, allegedly, says, said, claims?, claimed, told (?:me|us), tells me, thinks, wrote, according to,
        rumou?r, in case, whether, hopefully, ideally, someday, one day, should be, supposed to, iirc, afaik,
        kidding, joking, jk, (?:don't|do not|can't|cannot) (?:remember|recall|know),
        (?:haven't|have not|not yet|not) decided, undecided, yeah right, or so, or something, mentioned,
        suggests?(?<=s), suggested, recommends, insists, reckons?, believes, suspects, expects that, warns"""),
    retraction=Phrases("""kidding, joking, jk, yeah right"""),
    condition=Phrases("""if, unless, when, once(?= (?:i|we|the|it|you)), until(?= (?:i|we|it|you) ), as soon as,
        provided that, even though, whenever, every time, each time, any ?time"""),
    question=Phrases(r"""what(?:'s)?, how(?:'s)?, why, where(?:'s)?, who(?:'s)?, which, whose,
        when(?:'s| (?:is|are|was|do|does|did|will|should|can)), is, are, was, were, does, did, has, am i,
        (?:do|have|don't) (?:i|you|we|they), can, could, would, should, shall, will, isn't, aren't, didn't, doesn't,
        any (?:\w+ )?(?:ideas?|tips|thoughts|suggestions|advice|recommendations), mind (?:remember|not|keep)ing,
        remember (?:when|how|what|where|the time)"""),
    order=Phrases("""please, pls, let's, let me, help, tell, give, show, find, make, write, create, add, remove,
        delete, fix, explain, suggest, recommend, ensure, verify, remind, generate, implement, refactor, rename,
        send, put, try, use, keep, take, look, see, go, get, ask, calculate, convert, compare, describe, rewrite,
        configure, install, don't, do not, i (?:need|want) (?:you|to|a|an|some|help),
        (?:i|we) (?:should|must|have to|need to), (?:check|set|change|move|run|test|build|deploy|update|book|plan|
        draft|list|open|restart|start|stop|switch|review|schedule|bump|call|order|print|read|note|adjust|point|
        correct|turn|answer|search|format|sort)(?= (?:the|a|an|my|our|it|this|that|me|all|up|if|to|some)), skip,
        avoid, leave out, bring, pick, prepare, summari[sz]e, translate, figure out, work out"""),
    rewrites=(
        (r"\b(?!let)(\w+)['’]s(?= (?:been|made|got|gone|left|changed|moved)\b)", r"\1 has"),
        (r"^the (\w+(?: \w+)?) I (?:use|go to)(?= is )", r"my \1"),
        (r"^(?=can['’]?t (?:stand|bear|abide) |(?:much |really )?prefer )", "I "),
        (r"^(?=not (?:a (?:big |huge )?fan of|keen on) )", "I am "),
        (r"^((?:please )?(?:correct|update|change) [^,]{1,60}), it should (?:be|say|read) ", r"\1 to "),
        (r"\b(i)['’]?m\b", r"\1 am"),
        (r"\b(we|they)['’]re\b", r"\1 are"),
        (r"\b(i|we)['’]?ve\b", r"\1 have"),
        (r"\b(i|we)['’]ll\b", r"\1 will"),
        (r"\b(it|he|she|that|name)['’]s\b|\b(he|she|that)s\b", r"\1\2 is"),
        (r"\b(?!let)(\w+)['’]s(?= (?:on|at|in|now|called|an?|the|not|due|allergic|co?eliac|diabetic)\b)", r"\1 is"),
        (r"\b(it)s(?= (?:on|at|in|now|called|an?|the|not|actually|\d\S*|\S+ now)\b)", r"\1 is"),
    ),
    joint=Phrases("and, but, so, because, since, as, cause, though"),
    clause_start=Phrases(r"""i, we, my, our, it, he, she, they, his, her, that is,
        the (?:\S+ ){1¸4}(?:is|are|runs|has|\w+s (?:now|\d+)), the new, the old (?:one|\w+ \w+s), no need,
        you (?:can|don't|do not|needn't), now (?:i|we|it), from now on, going forward, remember,
        (?:always|never)(?= \w), just (?:tell|give|so|kidding),
        (?<=[¸–—-] )(?!(?:which|who|that|and|or|not|if|when|where)\b)(?:[^\s¸]+ ){1¸3}(?:is|are|runs|has|lives) \S+,
        (?<=so )\w+ is, (?<=¸ )\w+ (?:has )?(?:left|quit|retired)\b\W*$"""),
    run_on=Phrases(r"""(?:can|could|would) (?:you|u), how (?:do|can|much|many|long|should|often),
        any (?:ideas|tips), (?<=¸ )(?:\w+ )?(?:ideas|tips|thoughts|suggestions|advice)(?=\?),
        (?<=¸ )(?:which|what|how) \w+(?=\?), what(?:'s| (?:should|do|can|is|are|would)), (?:should|do) i,
        (?:pls|please) (?:update|fix|make|help|adjust)"""),
    filler=Phrases("""ok, okay, oh, ah, so, and, but, also, well, hey, hi, hello, yes, yeah, yep, right, alright,
        great, thanks, thank you, cool, anyway, um, hmm, lol, please, pls, because, since(?= (?:i|we|my|our)), ugh,
        good news, as(?= (?:i|we|my|our)), one more thing, honestly, plus,
        just(?= (?:remember|note|fyi|a|so|to|for)), nice, perfect, long story short, as you know, like i said,
        as i said, again(?=¸), right then, fine(?=¸), after all that, in the end, all right"""),
    remember=Phrases(rf"""(?:{_CAN_YOU}|(?:i (?:want|need)|i'd like) you to |(?:(?:do|would) you )?mind |
        you (?:(?:might|may|will|'ll) (?:want|need) to|should|must) |be sure to |try to )?(?:remember(?:ing)?|
        memori[sz]e|(?:keep|bear)(?:ing)? in mind|(?:don't|do not|never) (?:let me )?forget|(?:make|take|
        keep) (?:a )?(?:mental |quick )?note|(?:note|jot) down|(?:note|noting|save|store|record|write down)
        (?= that (?:the|my|our|i|we) ))(?: (?:this|these|the following|something)(?: \w+)?(?= ?[:.¸]))?
        (?: for (?:later|me|next time|the future))?(?: that)?(?! (?:to|when|how|what|where|why|if|whether|the time|
        me|that time|last|this from)\b)(?:(?<=that)|(?<=mind)|(?= ?[:¸.–—-])|(?= .*(?:\d|\b(?:is|are|has|have|i|we|
        my|our|always|never|\w+s)\b))),
        {_CAN_YOU}?(?:save|store|note|write|jot|log|record|file|keep(?= \w+ (?:for|on|handy))|tuck|(?:hang|
        hold) on ?to) (?:this|that)(?: one)?(?: down| away| somewhere| handy| on file| to memory| for (?:later|me))*
        (?= ?:), note(?=:), (?:file|tuck|jot) (?:this|that) (?:away|down)(?: for later)?(?=¸),
        (?:one )?for (?:the|your) (?:files?|notes|memory),
        (?:just )?so (?:that )?(?:(?:i|we|you) (?:don't|do not) forget),
        for (?:future reference|the record|your records|later|next time|your notes), note to self,
        (?:add|save|commit) to (?:your )?memory, (?:something|things?) to remember,
        (?:worth|for) (?:remembering|noting)(?: that)?,
        (?:one|a) thing to (?:remember|keep in mind|note)(?: is)?(?: that)?,
        (?:put|add) (?:this|that) (?:in|to) (?:your )?(?:memory|notes), for the future(?=:)"""),
    aside=Phrases("""fyi, btw, by the way, (?:just )?so (?:that )?you know, (?:a )?heads[ -]up, for context,
        for reference, for your information, you should know(?: that)?, important(?=:),
        (?:a )?reminder(?=:| that)(?: that)?, ps, (?:quick|side) note, to let you know, context(?=:),
        background(?=:), in case it matters, note that,
        (?:something|one thing) (?:you should know|to know)(?: about me)?, about me(?=:),
        (?:just )?in case (?:you (?:ever )?(?:need (?:it|that|to know)|forgot|were wondering)|(?:it|that) (?:ever )?
        (?:comes up|matters|helps|is (?:useful|relevant))|i (?:ask|forget|need it))(?: later| again)?,
        (?:if|should) (?:it|that) ever comes? up, before i forget, while i (?:remember|think of it), incidentally,
        for what it is worth, fwiw, (?:good|useful|handy) to know(?=:), nb(?=:)"""),
    correction=Phrases(r"""actually, (?:small |quick |one )?(?:correction|update|change)(?= ?[:¸.–—-]), correction,
        no(?=[¸.!]| (?:it|the|my|our|i|we|wait)\b), nope, wait, sorry, oops, my (?:bad|mistake), typo(?=[¸:]),
        scratch that, i meant?,
        (?:that|this) is (?:wrong|outdated|old|incorrect|out of date|not right|not correct|no longer (?:true|
        right)), wrong, not quite, change of plans?, i was wrong, i misspoke, (?:i )?changed my mind,
        that (?:has )?changed, you (?:have|got) (?:that|it) wrong, you are wrong, (?:small|quick) fix(?=[:¸]),
        (?:that|this) is no longer the case"""),
    decided=Phrases("""(?:final |the |our |my )?decision(?: is| made| is made| time)?(?= ?[:¸.–—-]),
        it is (?:decided|settled|official)(?= ?[:¸.!–—-]),
        (?:i|we) (?:have )?made (?:up (?:my|our) minds?|a decision|the call)(?= ?[:¸.!–—-]),
        (?:i|we) (?:have )?decided(?= ?[:¸.!]), verdict(?=:),
        (?:that settles it|done deal|sold|settled|decided|mind made up|final (?:answer|call))(?= ?[:¸.!–—])"""),
    remember_that=Phrases(r"""(?:please |so |just )?(?:remember|note|save) (?:that|this)(?: please| for …\w+)?,
        (?:please )?(?:keep|bear) (?:that|this|it) in mind(?: (?:when|for|from|going) …\w+)?,
        (?:don't|do not) forget (?:that|it), make a note(?: of \w+)?, for future reference, for the record,
        (?:please )?update your (?:notes|memory|records), (?:and )?that is a rule,
        (?:don't|do not) let me forget(?: that| it)?, (?:write|jot|note) (?:that|this|it) down, i never want that,
        (?:that|this) goes for (?:all|every\w*)(?: \w+)?"""),
    settled=Phrases(r"""(?:and )?that is (?:final|settled|decided|(?:my|our|the) (?:final )?decision),
        (?<=¸ )(?:final (?:answer|decision)|decision made|done deal|it is (?:decided|settled|final)|decided|
        end of (?:discussion|story)|lock (?:it|that) in)"""),
    courtesy=Phrases("""thanks, thx, please, pls, lol, haha, ok, though, (?:in|for) your (?:notes|memory|records)"""),
    speaker=Phrases(r"i, we, (?:the )?user, my \w+ and i"),
    pronoun=Phrases(r"it, he, she, they, his, her, the new one, the new \w+(?= is)"),
    stranger=Phrases("""some(?:one|body), every(?:one|body), people, others, ^(?:he|she|they|you)"""),
    possessive=Phrases("my, our, (?:the )?user's"),
    article=Phrases("the, an?"),
    not_in_subject=Phrases(r"""i, we, you, it, he, she, they, me, this, that, these, those, there, here, what,
        which, who, how, why, where, your, its, their, his$, her$, something, everything, nothing, everyone,
        someone, nobody, sure, not, no, some, one, both, none, can, will, should, must, would, could, do, does, did,
        to be, like, rather, was, were, ^an?,
        \w+(?<!\bof)(?<!\bfor)(?<!\bin)(?<!\bon)(?<!\bat)(?<!\bto)(?<!\bwith)(?<!\ball) (?:the|an?|my|our)"""),
    fronted=Phrases(r"""(?:as of|since|starting(?: from)?|from) (?:this |last |next )?\w+(?: on)?, now, nowadays,
        these days, (?:in|for) (?:this|our) (?:repo|repository|project|codebase|team|house), at (?:work|home), here,
        (?:last|this) (?:week|month|year|weekend), yesterday, going forward, in (?:the )?future, by default,
        in general, as a rule"""),
    adverb=Phrases("""now, actually, also, still, just, currently, usually, normally, always, really, recently,
        finally, mostly, mainly, only, generally, officially, already, severely, all, both, typically, definitely,
        very, yesterday, (?:last|this) (?:night|week|month|year|weekend), kinda, basically"""),
    locative=Phrases("in, on, at, under, behind, inside, next to, with, near, above, below, by, beside, to, into"),
    negation=Phrases("not, no, never, (?:do|does|is|are|ca|wo|did)n't, avoid, stop, without, hates?, dislikes?"),
    verbs={
        "name": Phrases("""(?:is|are) (?:now )?(?:called|named), goes by"""),
        "birthday": Phrases("was born"),
        "employer": Phrases(r"(?:now )?works?(?= (?:now )?(?:at|for|as)\b)"),
        "cost": Phrases("costs?"),
        "start": Phrases("starts, begins, opens, (?:start|begin)(?= (?:at|on))"),
        "end": Phrases("ends, closes, expires?, renews, finishes, runs out, (?:is|are) (?:now )?(?:due|valid)"),
        "changed": Phrases(rf"""(?:(?:has|have|is) been |has |have |was |were |got |is )?(?:just |
            now )?{_ALTERED}(?= (?:\w+ )?(?:to|from)\b), (?:has |have )?(?:went|gone) (?:up|down), became, turned,
            will now be, turns(?= \d)"""),
        "": Phrases(r"""(?:is|are|gets?) (?:now )?(?:located|hosted|stored|kept|parked|based|running|deployed|
            scheduled|installed|saved|reachable|available|mounted|served|held|set|listening|collected)(?= (?:on|
            at|in|to|under|for|every)\b), is, are, isn't, aren't, runs?(?= \w), lives?, listens?, sits?,
            hangs(?= (?:in|on|by|behind)), points?(?= (?:to|at)), happens, takes place, meets?, goes,
            go(?= (?:to|out|in)), comes, stays, resides, defaults(?= to), am"""),
        "uses": Phrases(r"""uses, use(?= \S), takes, drives, requires, speaks, plays, studies, attends, wears,
            eats, gets(?= \d), needs(?= .*\b(?:every|daily)\b)"""),
        "duty": Phrases("""handles, manages(?! to), leads, maintains, looks after, reports(?= to), owns(?= the),
            is (?:responsible for|in charge of), takes care of"""),
        "has": Phrases("""has, have, owns, holds, keeps, weighs, belongs, teaches, serves, likes, loves, hates,
            prefers, deploys, backs up, syncs, targets, supports, depends, charges, pays, leaves,
            (?:doesn't|does not|can't|cannot) (?:eat|drink|like|have|use|run|live|work (?:at|for))"""),
    },
    about_speaker={
        "home": Phrases(r"""(?:lives?|(?:am|are|is) (?:now )?(?:living|based)|resides?)(?: now)?(?= (?:in|at|
            near|on)\b),
            (?:have |has )?(?:just |recently )?(?:moved|relocated)(?: house| back)?(?= to\b(?! .* (?:for|as) ))"""),
        "employer": Phrases(r"""(?:works?|(?:am|is) (?:now )?working)(?: now)?(?= (?:at|for)\b),
            (?:have )?(?:joined(?! (?:the|a)\b)|started (?:working |a new job )?(?=at)at|(?:got|
            have) a new job(?= (?:at|with)))"""),
        "job": Phrases(r"""works?(?= as\b), (?:got|was) promoted, (?:am|is)(?: now)?(?= an? …(?:\w+(?:eer|ist|
            ian|per|ner|her|ger|yer|ant|yst|tor|ect|ter)|nurse|student|chef|pilot|dev|admin|vet|professor|lead)\b)"""),
        "car": Phrases(r"drives?(?: now)?(?= an?\b)"),
        "name": Phrases("am called, go by"),
        "age": Phrases(r"(?:am|is|turned)(?= \d\d(?: years old| now|$))"),
        "birthday": Phrases("was born"),
        "uses": Phrases(r"""uses?, (?:am|are) (?:now )?using(?= .*\b(?:now|these days)\b),
            (?:are|am) now (?:using|on), (?:have )?(?:switched|migrated|moved|upgraded|changed|replaced), hosts?,
            deploy, (?:am|are)(?= on \S+ \S*\d), runs?(?! (?:into|out|it)\b), bank, go(?= to .* now$),
            (?:am|are)(?= (?:with|on) .*\bnow)"""),
        "has": Phrases(rf"""(?:have )?(?:spent|served|worked|was|been|did|taught|lived)(?= (?:for )?{_SPAN} (?:as|
            at|in|on|with)\b| (?:an?|as|at|in) .* (?:for {_SPAN}|since \d{{4}})), (?:trained|qualified)(?= as\b),
            am(?= on .*\d ?(?:mg|mcg)| \S+ ?(?:cm|m|ft) tall), (?:ride|sail|shoot)(?= (?:with |on )?an? .*\d),
            am(?= the (?!owner|user|author)(?:\w+(?:er|or|ent|ary)|head|chair|coach|captain) (?:of|at) ),
            (?:open|close|meet|rehearse)(?= .*\b(?:\w*days|every|from now)\b), (?:retired|graduated)(?= .*\d{{4}}),
            (?:sell|ship|invoice)(?= (?:through|via|with|on) ), owns?, speaks?, stud(?:y|ies), teach, play, wear,
            weigh, pays?, earn, rent, keep(?! \w+ing), park, takes?(?= .*(?:\d ?(?:mg|mcg|µg|iu)|daily|every)),
            works?(?= (?:from|in|on \w+days|remotely|part|full|nights|\d)),
            (?:have got|have|has|got)(?= (?:an? |one |two |three |four |five |\d+ )?(?:\S+ ){{0¸2}}(?:kids?|child|
            children|sons?|daughters?|dogs?|cats?|puppy|kitten|horses?|hens|chickens|cows|sheep|ewes|goats|hives|
            employees|staff|members|volunteers|grand(?:children|kids|sons?|daughters?)|brothers?|sisters?|twins|
            allergy|diabetes|asthma|adhd|named|called)\b),
            (?:don't|do not|can't|cannot|never|no longer) (?:eat|drink|drive|smoke|own|work on \w+days), grew up,
            (?:am|are) from, (?:have )?adopted, (?:am|are) (?:learning|training for|married|insured), commute,
            (?!(?:was|had|did|went|need|want|\w+ed)\b)\w+(?= (?!been|\w+ing)…(?:every (?:\w+day|week|month|morning|
            evening)|on \w+(?<!holi)days)\b),
            (?:love|like|enjoy|{_DISLIKE})(?! (?:it|the|your|you|how|what|that|this|to|when|where|my|\w+days$)\b),
            (?:always|never|usually|normally|only|mostly) (?:eat|drink|fly|travel|work|take|book|buy|shop|cook|go|
            wake|get up|sleep|pay|order|sit|cycle|train|code), (?:eat|drink|smoke)(?= .* any ?more),
            am(?= in .*time ?zone), get paid, are(?= a (?:team|family|company) of)"""),
        "keeps": Phrases("(?:have got|have|got|bought)(?= (?:an?|two|three) )"),
    },
    any_verb=Phrases(r"""(?!(?:returns|shows|prints|gives|looks|seems|keeps|wants|needs|feels|gets|says|contains|
        outputs|sounds|makes|was|this|his|its|as|us)\b)[a-z]{3¸}s(?<![su]s)(?= \S),
        can (?:carry|tow|hold|take|lift|seat|sleep)(?= …\d), started(?= (?:at|school|work)), joined, graduated,
        retired, married, was diagnosed, only works"""),
    reshaped=Phrases(rf"""^(?:{_WE} |(?:(?:the|my|our) )?\w+(?:'ve| has| have)? )?{_ALTERED} (?!(?:to|from|over|
        back|up|down|again|house)\b)(?P<subject>{_WORDS})(?: over| back| up| down| forward)? (?P<value>(?:to|into|
        onto) .+),
        ^(?:{_WE} )?(?:have|got|bought|found) an? (?P<subject>new {_WORDS})
        (?:[¸:]| -| now¸?| called| named) (?P<value>.+),
        ^(?P<subject>{_WORDS} (?:has|got) a new \w+(?: \w+)?)[¸:]? (?P<value>.+),
        ^(?P<subject>(?:my |our |the )?(?:new|updated|revised) {_WORDS})(?::|(?:¸| [-–=])(?= \S*\d)) (?P<value>.+),
        ^{_WE} (?:buy|order|source|rent|lease|get(?= (?:all )?(?:my|our))) (?:all )?
        (?P<subject>{_WORDS}) (?P<value>(?:from|through|via) .+),
        ^(?P<value>(?!(?:it|this|that|here|he|she)\b){_WORDS}) is (?:now )?(?P<subject>(?:my|our) {_WORDS})$,
        ^(?P<subject>(?:(?!\b(?:is|are|has|i|we|it)\b)[^\s¸]+ ){{1¸4}})now (?P<value>(?:(?:at|on|in) |\S*\d).*),
        ^(?P<value>{_WORDS}) (?:has )?(?:took|taken|takes|is taking) over (?:from …)?as (?P<subject>{_WORDS})
        (?: from .+)?$,
        ^{_WE} (?:hired|appointed|elected|(?:took|taken) on) (?P<value>{_NAME}) as (?P<subject>{_WORDS})$,
        ^(?P<value>{_WORDS}) is (?:now the|the new) (?P<subject>{_WORDS})$"""),
    assigns=Phrases(rf"""^(?!(?:no|some|every)(?:body|one)|(?:it|this|that|he|she)\b)(?P<value>{_NAME}) (?:now )?
        (?:does(?= (?:the|our|my) (?!same|job|trick|work|opposite))|has(?= (?:the|our|my) …keys?\b)|handles|manages|
        looks after|takes care of|supplies|delivers|services|is (?:now )?(?:responsible for|in charge of)|(?:has )?
        (?:took|taken) over) (?P<subject>{_WORDS})(?: now| these days| from now on)?$,
        ^(?P<subject>(?:my |our )?new {_NAME})(?:¸| [-–]) (?P<value>{_NAME})$"""),
    role=Phrases(rf"""(?:for|as) (?!(?:now|a while|years|me|us|it|this|that)\b)(?P<subject>{_WORDS})(?=$|
        ¸| (?:now|because|since|instead|from|and|in)\b)"""),
    change=Phrases(rf"""now, nowadays, these days, no longer, any ?more, new, instead, as of, from now on,
        going forward, since (?:last|this|yesterday|\w+day), {_ALTERED}, replaced, became, turned,
        re(?:installed|built|flashed|organi[sz]ed|negotiated|configured), (?:went|gone) (?:up|down), joined,
        promoted, starting (?:next|this|from|in), after all, (?:took|taken|takes|taking) over,
        (?:up|down) to(?= \S*\d), effective, from (?:next|\w+day|january|today)"""),
    former=Phrases(rf"""(?:{_ALTERED}|went|gone|switch|move|migrate|switching|
        moving) …(?P<cut>from (?P<former>{_WORDS}) )(?:over )?to,
        (?:{_ALTERED}) …to …(?P<cut>from (?P<former>{_WORDS}))$,
        (?P<cut>(?:not|no longer) (?P<former>{_WORDS})(?: any ?more)?¸? but ),
        \S+?(?P<cut>(?:(?:¸| and| -) (?:not|no longer|no more)|(?<=\d) not|(?<=day) not|(?<=now) not|¸? instead of|
        ¸? rather than) (?P<former>{_WORDS})(?: any ?more)?)(?=$|¸| for | now| from ),
        prefers? …\S+(?P<cut> (?:over|to) (?P<former>{_WORDS}))(?=$|¸| for | now),
        \S+?(?P<cut>(?:¸| -)? \(?(?:(?<=[(])|(?<=[¸-] ))(?:it )?(?:was|previously|formerly|used to be|up from|
        down from|not) (?P<former>{_WORDS})\)?)$, replaced (?P<cut>(?P<former>{_WORDS}) )(?:with|by),
        over (?P<cut>from (?P<former>{_NAME}) )as, over as …(?P<cut>from (?P<former>{_WORDS}))$"""),
    ended=Phrases(r"""no longer, any ?more, used to,
        ^(?:i |we )?(?:have )?(?:sold|left|quit|stopped|cancell?ed|dropped|ditched|gave up|got rid of),
        is(?:n't| not)(?= (?:on |at |in )?\S+$), ^not (?:on |at |in )?\S+$"""),
    amends=Phrases(rf"""^{_CAN_YOU}?(?:update|correct|change|amend|replace|set(?= my| our))(?= (?:my|our|
        the) (?!code|config|script|file))(?!.* (?:to|with) .* (?:in|on|for) (?:the|my|our|all|
        every) ) (?P<subject>{_WORDS})(?: entry| record| on file)? (?P<value>(?:to|with) .+)"""),
    ceased=Phrases("""no longer, (?:don't|do not|doesn't|does not)(?= .* any ?more), used to"""),
    addition=Phrases("also, another, second, too$, as well, other, additional"),
    standing=Phrases(rf"""(?:^|¸ |please |you (?:should|must|to|can) |remember to |make sure (?:to |you )?|
        ^(?:{_ACTS}) …and )(?:always|never|(?:don't|do not) ever) (?:ever )?(?!(?:mind|the|an?|been|heard|seen|
        thought|had|knew|was|did|got|good|happy|nice|gonna|again|in|on|at|so|too|this|that|\w+ed|\w+ing|
        \w+[^s]s)\b)[\w-]+,
        (?:^|(?:repo|project|team|here|codebase)¸? )we (?:always|never|only ever) (?!(?:forget|have|get|had|end|
        seem|did|got|knew|said|\w+ed)\b)\w+, ^i (?:always|never|usually|generally) (?:want|use|prefer|like|need),
        (?:should|must) (?:always|never), from (?:now|here) on, going forward,
        in (?:the )?future(?=¸| (?:please|always|don't|{_ACTS})),
        ^(?:{_ACTS}|don't|do not|no) .*\b(?:by default|in general|as a rule|at all times|every time|whenever|
        always$|ever again|in (?:all|every) (?:your|my|answer|repl|respons|message|commit|project)\w*),
        ^(?:by default|in general|as a rule|generally)¸? (?:please|i want|i like|don't|{_ACTS}),
        ^(?:house |general |new )?rule(?=:),
        ^(?:whenever|every time|any ?time|each time|when|if(?= i (?:ask|say|paste|send))) (?:you|i ask|i say|
        i paste|i send|writing) .*(?:¸ ?| please | always | never )(?:please|don't|do not|i mean|i want|{_ACTS}),
        ^i (?:really |much |generally |strongly |usually |now |actually |do )?prefer, ^my preference is,
        ^i (?:like|want) (?:my|all|your|answers|responses|replies) (?!to\b),
        ^(?:call|address) me(?! (?:at|on|when|back|later|tomorrow|a|an|if)\b),
        ^(?:i (?:really )?(?:{_DISLIKE}|like|love)|it (?:really )?(?:annoys|bugs|irritates|drives) me(?: \w+)?)
        (?: it)? when you,
        ^(?:i'd|i would) (?:much |really )?(?:rather|sooner|prefer) (?:you (?:didn't|did not|never|always|\w+ed)|
        (?:to )?(?:have|see|get|read|use) (?!(?:an?|the|it|some|them)\b).* (?:than|not|over|in|as)),
        ^(?!the )…{_STYLE} .*\b(?:(?:better|best|easier) for me|suits? me|annoy me|drive me \w+),
        ^(?!the )…\w+s suit me (?:better|best), ^(?:give me|i will take) .* over .* any (?:day|time),
        ^i find …{_STYLE} …(?:easier|clearer|better|annoying|distracting), ^(?:stick to|use|speak) …\w+ with me$,
        ^(?:stop|quit) \w+ing .*\b(?:every|each|all the time|your \w+s), in (?:everything|anything) you \w+,
        ^for (?:anything|everything) .* (?:use|give|write|keep|show|ask), ^keep (?:it|things) \w+ with me,
        ^i am more of an? \w+ (?:person|guy|gal)$,
        ^(?:stop|quit) (?:using|adding|saying|apologi[sz]ing|asking|putting|explaining|calling me|suggesting),
        ^no more \w+, ^(?:keep|make) (?:your |all )?(?:answers|replies|responses),
        ^remember to .*\b(?:every|each|before \w+ing|whenever),
        ^(?:in|for) this (?:repo|repository|project|codebase)¸? (?:please |always |never |don't |do not )*
        (?:{_ACTS}),
        ^(?:i (?:want|like|need|don't want|do not want|would like|would rather)|i'd (?:like|rather|
        prefer)) .*\b(?:in general|as a (?:general )?rule|by default|always|ever|generally),
        ^i (?:don't|do not|never) (?:want|like) (?:any |to see |to get )?…(?:\w+days|weekends|mornings|evenings|
        (?:before|after) \d\S*|in (?:your|my) \w+s),
        ^(?:{_ACTS}|don't|do not) .*\b(?:everything|anything|whatever) you, ^no \w+ .*\bever,
        ^(?:you can|feel free to) always, ^i (?:really )?(?:{_DISLIKE}|like) (?!the )…{_STYLE},
        ¸ (?:please )?always$,
        ^(?:for|in|with) (?:all )?(?:future|your|all|every) (?:answers?|repl(?:y|ies)|responses?|conversations?|
        chats?), ^(?:i'd|i would) (?:really )?(?:prefer|appreciate|like) (?:it )?if you,
        ^(?:please )?(?:{_ACTS}|don't|do not|no need to) .*\b(?:all the time|in (?:the )?future|from now|each time),
        ^(?:please )?default to, unless i (?:say|ask|tell you), ^i like …(?:better|more) than,
        ^i (?:want|need|would like) you to .*\bin (?:the )?future,
        ^(?:can|could|would) you (?:please )?(?:always|never|from now on), ^only ever, ^(?:my|our) rule is,
        ^(?:whenever|every time|any ?time|each time) (?:you|i ask) \w+ \S+ .*\b(?:{_ACTS}) \w+"""),
    favours=Phrases(r"""prefer\w*, favou?rite, rather"""),
    obligation=Phrases("""should, must, please, you, your, to be"""),
    decision=Phrases(rf"""(?:{_WE}|(?:the|our|my) team(?: has)?|it was|it is) (?:decided|agreed(?= (?:on|to|that))|
        settled on|chose|chosen|opted|plumped for|ruled out|signed off on|resolved to|picked(?! up)|(?:went|
        gone) with|went for(?! a (?:walk|run|ride|swim|drink))|committed to|landed on|standardi[sz]ed on|voted|
        ended up (?:going with|choosing|picking)|(?:made|took) the (?:call|decision)),
        ^(?:decided|settled on|opted for|(?:ended up )?going with|went with|chose),
        (?:we|i) (?:are going to|am going to|are gonna|are|am|will be|will) (?:go|going|stick|sticking|staying|
        stay) with, ^let's (?:go with|stick with|standardi[sz]e on|settle on)(?= .* (?:for|as|then|from now)),
        ^we (?:will|are going to) (?:use|adopt|keep|standardi[sz]e on)(?= .* (?:for|as|from now|going forward)),
        ^(?:the|our|my|final) (?:decision|choice) (?:is|was) \w+,
        ^(?:we|i) …and (?:decided|agreed|settled on|chose),
        ^(?:the |our )?(?:team|board|committee|trustees|partners|members|club|family|management) (?:has |have )?
        (?:agreed|decided|approved|rejected|chose|settled on|voted (?:for|against|to))"""),
    picks=Phrases(r"""^let's (?:go (?:with|for)|stick with|settle on),
        ^(?:then )?(?:i|we) will (?:go for(?! an? )|choose|(?:take|pick) the(?= .* (?:for the|for our|as|then)\b)),
        ^(?!\S*ly |(?:yes|no|now|sure|indeed|of|turns|looks|guess|i|we|you|in|on|at|for|true|today|usually|
        sometimes|often|still)\b)(?=\S+(?: \S+)? it is(?:(?: then)?$| (?:for|as) )), ^(?:the )?winner is,
        ^it is (?:going to|gonna) be(?= \S+ for the ), wins(?= for (?:the|our) ), gets the job$"""),
    trait=Phrases(r"""allergic, intolerant, vegetarian, vegan, pescatarian, diabetic, co?eliac,
        (?:left|right)-handed, colou?r[ -]?blind, dyslexic, deaf, blind, pregnant, retired, married, divorced,
        self-employed, gluten-free, autistic, asthmatic, afraid of, responsible for, in charge of, years old,
        favou?rite, preferred, default, native, fluent, \w+[ -]intolerant, on \w+ diet, diagnosed"""),
    hosted=Phrases("""runs?, running, hosted, lives?, deployed, installed, stored, listens, now"""),
    this_project=Phrases("""(?:this|the|our) (?:repo|repository|project|code ?base|monorepo|package),
        this (?:app|service), here"""),
    passing=Phrases(rf"""^(?!.*(?:decided|agreed|chose|started|joined|new|{_ALTERED})).*(?<!as of )(?<!from )
        (?<!since )(?<!starting )\b(?:today|this (?:morning|week)), tonight, tomorrow, right now, at the moment,
        atm, for now, this (?:time|once|afternoon|evening|one), just this, temporarily,
        for (?:a|the) (?:moment|minute|second|bit), (?<!ever )again$, so far,
        in (?:a|an|\d+) (?:minutes?|mins?|hours?|sec), on (?:my|the|its) way,
        for (?:this|that) (?!repo|project|code)\w+, almost, yet, later$, soon,
        decided to (?:ask|try|check|wait|take a|have a|give|see|look), on (?:holiday|vacation)"""),
    trouble=Phrases(r"""fail(?:s|ed|ing|ure)?, broken?, breaks, crash(?:es|ed|ing)?, errors?, bugs?, buggy,
        exception, wrong, (?<!went )(?<!gone )(?<!shut )down(?! to| from), slow, stuck, hanging, flaky, missing,
        empty, full$, offline, unreachable, dead, times? out, timed out, timing out, throws?, (?:not|isn't|
        doesn't|won't|didn't|can't|cannot|does not) (?:work|start|load|connect|respond|compile|build|run|reach|
        open|boot|pass)\w*, issues?$, problems?, typo, leak\w*, undefined, null, nan, refused, 100 ?%, too \w+,
        keeps \w+ing, still, late, sick, ill, a (?:cold|fever|headache|flat), red$, weird, strange, off by,
        at \d+ ?%, cannot \w+, permission denied, not found"""),
    ongoing=Phrases(r"""(?:(?:just|now|not|really) )?(?!during|spring|building \w\b)[a-z]{2¸}ing"""),
    opinion=Phrases("""great, good, bad, nice, fine, ok, okay, awesome, amazing, terrible, awful, horrible,
        ugly, beautiful, annoying, boring, stupid, dumb, crazy, cool, mess, nightmare, pain, joke, disaster,
        idiot, genius, best, worst, better, worse, bit, lot, overrated, hard, easy, confusing, interesting,
        perfect, ready, done, finished, tired, busy, hungry, correct, right, killing, nuts, fun, cute, so, such,
        way, garbage, trash, lifesaver, mood, fire, point"""),
    at_hand=Phrases(r"""(?:\S+ )*(?:errors?|problems?|issues?|bugs?|questions?|answers?|results?|outputs?|guess|
        point|idea|thing|reason|goal|task|fix|catch|trick|concern|response|exception|trace|warning|diff|difference|
        example|attempt|input|step|paragraph|sentence|section|variable|function|method|loop|line|value|button|typo|
        cause|rest|weather|total|sum|average|count|assumption|understanding|parameter|argument|import|condition),
        (?:status|exit|error|return) (?:code|type), code, tests?, build, script, query, file, class, page, text,
        list, array, string, table, column, plan, change, commit, pr, logs?, data, screenshot, image, status, time,
        number, first, second, last, [a-z], life, brain, head, day, bad, cursor, meeting, call, train, bus,
        temperature, requests?, latency, disk, cpu, memory, battery, (?:his|her) .*, endpoint, header, footer,
        modal, margin, padding, width, height, font, form, field, component, element, div, chart, graph, tab, sheet,
        cell, row, slide, link"""),
    pointing=Phrases(r"""this(?! (?:repo|project|code|year|month|week|app|service)), these(?! days), those,
        that$, that one, it$, above, below, option \w+, your \w+ion,
        (?:first|second|third|last|other) (?:one|option|approach|version), the (?:former|latter),
        (?:chose|picked|with|on) (?:it|them), (?:see|meet|call|visit) (?:her|him|them)"""),
)
