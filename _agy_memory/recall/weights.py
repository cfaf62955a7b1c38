"""List the weights of ranking and the thresholds of relevance, each with its reason.

`--explain` shows what they added. Limits of effort and of size stand beside the code that they bound.
"""


class Threshold:
    """Say what a hit must reach: a `relevance`, and a share `of_best`'s score. At `most` so many are shown."""

    def __init__(self, relevance: float, of_best: float, most: int = 0) -> None:
        self.relevance, self.of_best, self.most = relevance, of_best, most


class Need:
    """Hold the thresholds for `notes` and `exchanges`, and the bytes for quoting an exchange; the first gets double.

    From the relevance `end`, the best hit is shown with how its conversation went on.
    """

    def __init__(self, notes: Threshold, exchanges: Threshold, room: int = 330, end: float = float("inf")) -> None:
        self.notes, self.exchanges, self.room, self.end = notes, exchanges, room, end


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
SATURATION = {"knowledge": (0.5, 0.35), "history": (1.0, 0.45), "exchange": (1.2, 0.7)}
USUAL_EXCHANGE = 200  # words; the store's average would count the many short events
UNSEEN_ITEMS = 30  # added to the store's size, so that rarity means the same in a tiny store
LABEL = 0.15  # a word in the key, title or keywords says what the item is about
PHRASE = 0.2  # two words that follow each other here as in the prompt
ASKED = 2.0  # in a long prompt, the words of a question; only for picking the items to score
SPELLING = 0.3  # it has the word with the accents that were typed: "año", not "ano"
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
SAYS_WHEN = 0.3  # the prompt asks when, and it has a word of time
NEWS = 0.08  # the same for any other prompt: such a message reports something that happened
BREVITY = -0.25  # too short to hold an answer
FIRST_PERSON = 0.2  # the speaker speaks of themselves
OPENER = 0.12  # a conversation's first message says what it is about
ONLY_ASKS = -0.1  # it ends in a question; not for the user, who states and asks in one breath
RESOLVED = 0.3  # an error whose fix is known teaches more than the same error without
STATUS = {"active": 0.05, "cooling": -0.05, "historic": -0.12, "resolved": -0.12}
STATUS |= dict.fromkeys(("superseded", "deprecated", "rejected"), -0.25)  # as a decision record says
IMPORTANCE = 0.2  # per unit away from 0.5
DOUBT = -0.25  # per unit of confidence below 1
DISTRUST = -0.04  # per step of trust below the user's word
HISTORY = -0.45  # knowledge outranks history, which has more signals to gain from
ECHO = -0.2  # a message that nearly repeats a better one adds little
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

# A reranker. Only its order counts, since one model gives logits and the next probabilities.
RERANKED = 50  # the best hits, which it is shown
RERANK = 0.4  # of the best hit's score, for the one that it puts first
RERANK_HALVED = 5  # the place at which that is half as much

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
ONE_WORD = 0.5  # an impersonal question shares one everyday word with it: "why does the moon have phases?"
WHOLE_QUESTION = -0.3  # it has every word of a personal question, however small: "where do I live?"
RUNNER_UP = 0.8  # of the best score, for a hit that matches no word that better ones miss
MOST_HITS = 8
MOST_LINKED = 2  # items that come along with the best hit

# How much of the past a prompt calls for. The relevance of these is their score over the root of the prompt's worth.
POINTS_BACK = Need(Threshold(0.3, 0.4, 5), Threshold(0.4, 0.55, 4), 620, 0.4)  # "again", "why did we", "where do I"
NEW_QUESTION = Need(Threshold(0.5, 0.5, 4), Threshold(0.85, 0.7, 3), 550, 0.85)  # a short one that opens a subject
NEW_TASK = Need(Threshold(0.7, 0.45, 4), Threshold(1.6, 0.7, 2), 420, 1.6)  # any other that does, or a slash command
LOOKS_BACK = Need(Threshold(0.9, 0.7, 2), Threshold(1.8, 0.7, 2), 400)  # "again" mostly means this conversation
UNDER_WAY = Need(Threshold(1.2, 0.8, 2), Threshold(2.0, 0.85, 1))  # the conversation has most of what the agent needs
ROUTINE = Need(Threshold(0, 0, most=0), Threshold(0, 0, most=0))  # "commit and push"
HABIT, HABIT_DAYS = 3, 30  # a prompt that was typed so often within so many days is routine too
BESIDE_NOTES = 0.5  # the share of the exchanges that are shown beside a note, which says the rest more briefly
BESIDE_KNOWLEDGE = 0.6  # of the best knowledge's words, which an exchange must promise to be read at all
RECENT = (0.6, 0.3, 0.15)  # the shares that the last conversations gain, however long ago they were
FRESH = 0.25  # the share that an exchange of just now gains; it halves with each day
THREAD = 0.3  # of the next best exchange in its conversation: a thread of work has many that match
IN_CONVERSATION = 0.6  # of a word's worth, if the conversation's own last turns have it
NEW_SUBJECT = 0.8  # the share of a prompt's worth that those turns lack, from which it opens a new task
TYPED = 0.3  # the share that it gains if the user's own message has the words
LASTING_RULE, OTHER_RULE = 0.45, 1.2  # how well a task must fit "never …", and a mere "don't …"
MOST_RULES = 2

# For one who asks.
ANY = Threshold(0, 0)  # `search` returns its best, however weak
USEFUL = Threshold(0, 0.25)  # to an agent, a hit far behind the best is only noise
SIMILAR = Threshold(0.62, 0)  # `revisit`: a false warning is worse than none

# Which sentences of a message are quoted.
ON_THE_POINT = 1.5  # it has all the words that the prompt matched
SAID_AGAIN = 0.4  # of that, for words that a chosen sentence has too
CONCLUDES = 0.4  # it gives a cause, a fix, a decision or a result
OPENING = 0.5  # it is the first that the speaker says to the other; later ones get less
JOINS = 0.7  # it stands next to a chosen one: a passage reads better than pieces
FRAGMENT = -0.4  # a few words, "all tests pass", or too long to be given whole; half of it for a part of a list
WORTH_QUOTING = 0.3
