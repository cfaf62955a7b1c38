"""Every number that ranking uses, with its reason. `--explain` shows what they added to a hit."""

# What a word of the prompt is worth before the store is asked. A store of five items cannot tell that by itself.
FREQUENT_WORD = 0.5  # "make", "time": says little about a subject
COMMON_WORD = 1.0
RARE_WORD = 1.35  # not in the lexicon, so most likely a name
CAPITAL = 0.5  # more for an English word with a capital inside a sentence
IDENTIFIER = 2.5
SHORT_NUMBER = 0.5
CHARACTER_PAIR = 0.85  # about every other pair in Chinese or Japanese is a word
CHARACTER = 0.2
PIECE = 0.3  # of an identifier, as a share of the piece's own worth
HYPHENATED = 0.7  # the same for a half of "gluten-free"
COMPOUND_PART = 0.95  # and for a part of a German compound

# How well another form stands in for the word that was typed.
GERMAN_INFLECTION = 0.9
TRANSLATION = 0.9
SYNONYM = 0.6
MEMBER = 0.45  # "dog" for "pet"
PART = 0.85  # "Zähler" for "Stromzähler"
REPAIR = 0.95
COMPLETION = 0.9
TYPO_SIMILARITY = 0.8  # difflib's ratio for one slip in five letters

# BM25, as (k1, b). Knowledge is short and edited, so repeating a word says less there than in a conversation.
SATURATION = {"knowledge": (0.5, 0.35), "history": (1.0, 0.45)}
UNSEEN_ITEMS = 30  # added to the store's size, so that rarity means the same in a tiny store
LABEL = 0.15  # a word in the key, title or keywords says what the item is about
PHRASE = 0.2  # two words that follow each other here as in the prompt
ASKED = 2.0  # in a long prompt, the words of a question; only for picking the items to score
EXACT = 100.0  # holding an identifier of the prompt outweighs all else

# Links lend the words of one end to the other.
LINK = 0.75
NAMED_LINK = 0.9  # the prompt names the relation, so it asks for the other end
RELATION = 0.8  # a word of the prompt names the relation
HUB = 0.12  # each further link of an item makes it lend less, unless the other end matches by itself

# A message borrows the words of those around it, by their distance.
NEIGHBOUR = {-2: 0.35, -1: 0.5, 1: 0.4, 2: 0.25}
QUESTION = 0.8  # the message before it, if that asked something
LENDER_LENGTH = 40  # words; a longer message is about many things and lends less
SESSION = 0.5  # of what its whole conversation matches
THAT_DAY = 0.2  # being from the days that the prompt names is like matching a small word

# Shares that are added to or taken from a score.
SPEAKER = 0.9  # the prompt names who said it
ASSISTANT = -0.4  # the user's own words count more, unless the prompt asks for the assistant's
PERIOD = 0.9  # it is from the days that the prompt names
TELLS_WHEN = 0.3  # the prompt asks when, and it has a word of time
NEWS = 0.08  # the same for any other prompt: such a message tells of something that happened
BREVITY = -0.25  # too short to hold an answer
FIRST_PERSON = 0.2  # the speaker tells of themselves
OPENER = 0.12  # a conversation's first message says what it is about
ONLY_ASKS = -0.1  # it ends in a question; not for the user, who tells and asks in one breath
STATUS = {"active": 0.05, "cooling": -0.05, "historic": -0.12, "resolved": -0.12}
IMPORTANCE = 0.2  # per unit away from 0.5
DOUBT = -0.25  # per unit of confidence below 1
DISTRUST = -0.04  # per step of trust below the user's word
HISTORY = -0.45  # knowledge outranks history, which has more signals to gain from
OUTDATED = -0.5  # a message that gives a value which has since been replaced

# Use, after ACT-R. None of these can make a hit of an item that has no word of the prompt.
ACTIVATION = 0.07  # per unit of base level
UTILITY = 0.2  # at the most, for an item that always helped
IN_MIND = 0.6  # the conversation is about it
SUBJECT = 0.6  # the worth of a name that the conversation is about, though the prompt does not say it
FADING = 0.4  # of that, with each turn since
SPREAD = 0.8  # of that, shared among the items that it is linked to
ASSOCIATION = 0.6  # of that, for the item that it was most used with
MOST_SPREAD = 0.9  # what is only near the subject stays behind it

# Vectors. Nearness is a cosine, rescaled to 0 for a typical item and 1 for the prompt itself.
MEANING = 1.2  # per unit of nearness, times the root of the prompt's worth
PARAPHRASE = 0.45  # the nearness at which the nearest item is relevant, though its words are not
PARAPHRASE_LEAD = 0.15  # and by how much it is nearer than the third: to a model, a foreign script is one subject

# What `prefetch` lets through. Relevance is the worth of the matched words over the root of their clause's worth.
THRESHOLD = 0.68
SECOND_WORD = 0.3  # of the second best word's worth, on top: two words seldom match by accident
DEFINITE = 1.25  # "the fridge", "my salary": the user takes it that we know which
INDEFINITE = 0.8  # "a tree": any will do; also a verb
TITLE_WORD = 0.6  # one everyday word of a title such as "Gone With The Wind"
PERSONAL = -0.1  # "my", or a question with "I" or "we": it is about the user's own affairs
GENERAL = 0.2  # "explain", "write": a request that needs no memory as a rule
CHANCE = 0.06  # per doubling of the clauses: each is one more chance to match by accident
ON_TOPIC = -0.1  # the conversation is about it
DORMANCY = 0.2  # an item long unused needs a better match, unless it is asked for
ALL_OVER = 0.8  # matches all over a long prompt, per root of the item's length
STRONG_MATCH = 0.55  # what a message or event needs on top
HISTORY_COVERAGE = 0.6  # and the least share of the clause's worth
SAME_QUESTION = 5.0  # the worth of the words that an earlier prompt shares, from which its reply is as relevant
RUNNER_UP = 0.8  # of the best score, for a hit that matches no word that better ones miss
DUPLICATE = 0.85  # share of terms that two items have in common if they take one place
MOST_HITS = 8
MOST_MESSAGES = 2
MOST_LINKED = 2  # items that come along with the best hit
