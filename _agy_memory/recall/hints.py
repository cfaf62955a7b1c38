"""Give hints while the agent works: an earlier fix for an error, a warning about a file, the commands that work."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from .. import action, clock
from ..item import HISTORY, KNOWLEDGE, Item
from ..store import conversations, index, usage
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, display, sentences, shell
from ..text.terms import RULE, STEP, TRAP
from ..text.words import content_terms, words_of
from . import context, history, quoting, relevance
from .candidates import newest_hits, read_hits
from .hit import Context, Exchange, Hit, section
from .prompt import Prompt
from .query import IN_CONTEXT, Chat

FIXED, WARNED = "[💡 This error came up before]", "[💡 Said earlier about this file]"
COMMANDS = "[🧭 Commands that worked here]"
LONGEST = 450  # bytes of a hint's entry
MOST_READ = 12  # items that hold an error's words or a file's name
MOST_FILES = 5  # of one edit
MOST_FOLDERS = 3  # around a file, whose warnings are the file's too
COMMANDS_READ, MOST_COMMANDS = 200, 2


def for_action(store: Store, done: action.Action, only: Filter, session: str) -> Context:
    """Return what the past says about an edit or a failed command, unless the conversation was given that already."""
    chat = Chat(store, session, now := clock.now())
    hint = for_edit(store, done.files, only, chat) if done.files else for_failure(store, done.error, only, chat)
    return Context() if context.is_given(hint.hits, usage.given(store, session, now - IN_CONTEXT)) else hint


def for_failure(store: Store, output: str, only: Filter, chat: Chat) -> Context:
    """Return what fixed the same error last time: the steps to success, a stored lesson, or a reply's conclusion."""
    for line in [] if shell.is_failed_test(output) else shell.error_lines(output):
        found = _holders(store, [[term] for term in shell.error_terms(line)], only, without=STEP)
        for hit in sorted(found, key=lambda hit: (hit.kind == "message", -hit.item.updated_at)):
            if not chat.has_in_context(hit.item) and _reports(hit.item, line):
                answer = _answered(store, hit, line) if hit.kind == "message" else hit
                if answer and not relevance.replaced_by(store, answer, only) and (entry := _fix(store, answer)):
                    return section(FIXED, [entry], answer.parts)
    return Context()


def for_edit(store: Store, files: list[str], only: Filter, chat: Chat) -> Context:
    """Return the newest warning about one of the files: the user's, or else a reply's, an event's or a note's."""
    for path in files[:MOST_FILES]:
        *folders, name = path.split("/")
        found = _holders(store, [[RULE, TRAP], *([word.term] for word in words_of(name)[:1])], only)
        if around := content_terms(" ".join(folders[-MOST_FOLDERS:])):
            found += newest_hits(store, [[RULE], around], only, MOST_READ)
        for hit in sorted(found, key=lambda hit: (hit.item.speaker == "assistant", -hit.item.at)):
            warning = "" if chat.has_in_context(hit.item) else _warning(hit.item, path)
            if warning and not (relevance.replaced_by(store, hit, only) or _is_lifted(store, hit.item, path, only)):
                return section(WARNED, [context.entry(Hit(hit.item.but(text=warning, details={})), LONGEST)], [hit])
    return Context()


def for_purposes(store: Store, purposes: list[str], only: Filter) -> Context:
    """Return, for each of shell.PURPOSES, the commands that have worked most often and not failed since."""
    lines, hits = [], []
    for purpose in purposes:
        runs, last = Counter[str](), dict[str, Item]()
        for event in conversations.commands_with(store, shell.PURPOSES[purpose], only.seen_from, COMMANDS_READ):
            ran = action.from_event(event)
            for step in shell.steps(ran.command):
                if shell.serves(step, purpose) and len(step) <= LONGEST // 2 and not step.endswith(display.ELLIPSIS):
                    step = shell.with_folder(step, ran.command)
                    last.setdefault(step, event)
                    runs[step] += (ran.outcome == action.SUCCESS) * event.repeats
        working = [it for it, count in runs.most_common() if count and last[it].details["outcome"] != action.FAILURE]
        for step in [each for each in working if runs[each] * 3 >= runs[working[0]]][:MOST_COMMANDS]:
            lines.append(f"• ({purpose}) `{display.escaped(step)}` [last run {clock.local_day(last[step].at)}]")
            hits.append(Hit(last[step]))
    return section(COMMANDS, lines, hits)


def _holders(store: Store, groups: list[list[str]], only: Filter, without: str = "") -> list[Hit]:
    """Return the newest items of each layer that hold a term of each group."""
    found = (index.newest_holders(store, layer, groups, only, MOST_READ, without) for layer in (KNOWLEDGE, HISTORY))
    return read_hits(store, chain(*found))


def _reports(item: Item, line: str) -> bool:
    """Tell whether an item has this very error. A conversation has its words here and there by chance."""
    if item.is_logged_action:
        return shell.holds_error(action.from_event(item).error, line)
    if item.kind == "message":
        return any(shell.is_same_error(each, line) for each in shell.error_lines(item.text))
    return shell.holds_error(context.all_of(item), line)


def _answered(store: Store, message: Hit, line: str) -> Exchange | None:
    """Return the turn that answered a prompt with this error, or the last one that corrected the answer."""
    for exchange in history.paired(store, [message]):
        if exchange.reply and exchange.item.n == message.item.n:
            answer = history.correction_of(store, exchange) or exchange
            answer.own = dict.fromkeys(Prompt(line, 0).concepts.values(), 1.0)
            return answer if answer.reply else None
    return None


def _fix(store: Store, hit: Hit) -> str:
    """Return the entry that says how an error ended; empty if the hit does not say."""
    item = hit.item
    if item.kind == "event" and "resolution" not in item.details:
        return ""
    if not item.is_logged_action:
        return context.entry(hit, LONGEST)
    command = display.escaped(action.from_event(item).command, LONGEST // 4)
    steps = display.escaped(str(item.details["resolution"]), LONGEST // 2)
    why = _explanation(store, item, LONGEST // 2)
    return f"• `{command}` worked after: {steps}{why and f'. {why}'} [{context.reference(hit)}]"


def _explanation(store: Store, failure: Item, limit: int) -> str:
    """Return what the reply of its turn concluded about a failed command; empty if it does not speak of the error."""
    prompt = conversations.prompt_before(store, failure)
    reply = prompt and history.paired(store, [Hit(prompt)])[0].reply
    lines = shell.error_lines(action.from_event(failure).error)
    if not reply or not lines:
        return ""
    terms = set(shell.error_terms(lines[0]))
    wanted = {concept: concept.worth for term, concept in Prompt(lines[0], 0).concepts.items() if term in terms}
    quotation = quoting.of_reply(reply.text, wanted, limit)
    return quotation if len(terms.intersection(content_terms(quotation))) >= max(2, len(terms) / 3) else ""


def _warning(item: Item, path: str) -> str:
    """Return the sentence that warns about the file, with the one after it, which often says what to do instead."""
    text = context.all_of(item)
    rules = advice.rules_in(text) if item.speaker == "user" else {}
    warnings = [*(rule for rule in rules if rules[rule] or advice.forbids_changes(rule)), *advice.traps_in(text)]
    for sentence in (it for it in warnings if _names(it, path) or (advice.forbids_changes(it) and _lies_in(it, path))):
        following = sentences.split(" ".join(text.split()).partition(sentence)[2])[: item.speaker != "assistant"]
        return quoting.of_prompt("\n".join([sentence, *following]), {}, LONGEST - 120)
    return ""


def _is_lifted(store: Store, warning: Item, path: str, only: Filter) -> bool:
    """Tell whether the user has since allowed changes to the file."""
    terms = content_terms(" ".join(path.split("/")[-MOST_FOLDERS - 1 :]))
    later = only.also(speaker="user", since=warning.at)
    return bool(terms) and any(
        (_names(sentence, path) or _lies_in(sentence, path)) and advice.allows_changes(sentence)
        for hit in newest_hits(store, [terms], later, MOST_READ)
        for sentence in (sentences.split(hit.text[: advice.LONGEST_TYPED]) if hit.item.n != warning.n else ())
    )


def _names(sentence: str, path: str) -> bool:
    """Tell whether a sentence names this file, and not one of the same name in another folder."""
    return any(f"/{path}".endswith(each) for each in _paths(sentence))


def _lies_in(sentence: str, path: str) -> bool:
    """Tell whether a sentence names one of the file's folders, as in `vendor/` or `vendor/*`."""
    return any(each.endswith("/") and each != "/" and each in f"/{path}" for each in _paths(sentence))


def _paths(sentence: str) -> list[str]:
    """Return each word of a sentence as the end of a path."""
    return [f"/{shell.as_path(word).lstrip('/')}" for word in sentence.split()]
