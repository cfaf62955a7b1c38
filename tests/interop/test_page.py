"""The page in a real Chromium, used as a person would."""

import pytest

from tests.interop.chromium import CONTROL, DOWN, ENTER, ESCAPE, SELECT_ALL, TAB, UP
from tests.support import fact, link, message
from tests.web_support import add_work, ago, sample

pytest_plugins = ["tests.interop.chromium"]

VIEWS = ("Home", "Memories", "Conversations", "Insights", "Agent", "Review", "Graph", "Timeline", "Projects", "Status")
MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"
OVERFLOWS = "return document.documentElement.scrollWidth > document.documentElement.clientWidth"


def each_view(page, text):
    """Shows every view in turn, with the item that holds `text` where one is needed."""
    page.click("a.card", text)
    page.find("aside")
    yield
    page.click("button", "Forget")
    page.find("dialog li")
    yield
    page.click("dialog button", "Cancel")
    page.click("a", "Explore in the graph")
    page.find(".graph")
    yield
    for view in VIEWS:
        page.go(view)
        if view == "Agent":
            page.type("textarea", text)
            page.find("pre")
        yield
        if view == "Conversations":
            page.click("a.card")
            page.find(".turn")
            yield


def test_search_follows_the_typing_and_the_filters(page):
    page.press("jellyf")
    page.find("h2", "Best matches")
    assert page.texts("a.card .text")[0] == "Jellyfin listens on port 8096"
    page.type("input", SELECT_ALL + "photos")
    page.click("option", "event (3)")
    page.find("a.card", "48,000")
    assert page.texts("a.card .text") == ["All 48,000 photos are imported"]
    page.type("input", SELECT_ALL + "xylophone")
    page.find(".empty", "fewer filters")


def test_neither_token_nor_stored_text_stays_in_the_address(page, server):
    page.press("nas")
    page.click("a.card", "The NAS is at")
    page.find("h1", "nas.ip")
    assert page.run("return location.href").rstrip("0123456789") == f"{server.access.origin}/#/item/"
    page.send("back")
    page.find("h2", "Best matches")
    page.send("refresh")
    page.find("a.card", "Jellyfin")


def test_without_the_token_it_says_what_to_open(chromium, server, memory):
    memory.import_records(sample())
    chromium.open(server.access.origin)
    chromium.find(".empty", "Open the one that agy-memory ui printed")
    chromium.send("url", url=server.access.address())
    chromium.find("a.card", "Jellyfin")


def test_an_item_is_edited_pinned_reverted_and_forgotten(page, memory):
    page.click("a.card", "The NAS is at")
    page.find(".origin", "after the router swap")
    assert page.texts("del")[0] == "10.0.0.5" and page.texts("ins")[0] == "10.0.0.42"
    page.click("button", "Edit")
    page.type("textarea", SELECT_ALL + "The NAS is in the attic")
    page.type("textarea", CONTROL + ENTER)
    page.find("ins", "attic")
    page.click("button", "Pin")
    page.find(".tag", "pinned")
    assert memory.show("nas.ip").items() >= {"text": "The NAS is in the attic", "pinned": True}.items()
    page.click(".version:last-child button")
    page.find(".body", "hall cupboard")
    assert memory.show("nas.ip")["pinned"]
    page.click("button", "Forget")
    page.click("dialog input")
    page.click("dialog button", "Forget")
    page.find("h2", "Last changed first")
    assert not {"nas.ip", "said.1"} & {record.get("id") for record in memory.export_records()}


def test_the_review_list_is_worked_through(page, memory):
    memory.add("printer.a", "The office printer is on the second floor in room 12")
    memory.add("printer.b", "The office printer is on the second floor in room 14")
    memory.optimize()
    page.go("Review")
    page.click("button", "Use the proposal")
    page.click("button", "Keep both")
    page.type(".pendings input", "Postgres copes with two writers")
    page.click("button", "It worked")
    page.find("#waiting", "2")
    page.click("button", "Confirm")
    page.click("button", "Forget")
    page.click("dialog button", "Forget")
    page.find(".empty", "Nothing to review")
    assert "03:30" in memory.show("backup.time")["text"]
    assert memory.show("photos.database")["status"] == "success"
    assert [record["id"] for record in memory.list(category="family")] == []


def test_the_review_list_has_each_case_once_and_agrees_with_status(visit, memory):
    decision = {"kind": "decision", "id": "queue", "text": "Use Redis", "source": "model"}
    page = visit([decision | {"details": {"context": "Which queue do the mails wait in?"}}])
    page.go("Review")
    assert page.texts(".case .text") == ["Which queue do the mails wait in?", "Use Redis"]
    page.find("#waiting", "1")
    assert memory.status()["to_review"] == 1
    page.click("a.card")
    page.find(".panel .question", "Which queue")


def test_what_was_withdrawn_or_is_doubted_is_labelled_and_settled(visit, memory):
    for subject, value in (("dentist", "Dr. Okafor"), ("landlord", "Mr. Brandt")):
        memory.sync_turn(f"Remember that my {subject} is {value}", "Noted.", session=subject)
        memory.sync_turn(f"Forget what I said about my {subject}", "Done.", session=f"after {subject}")
    page = visit(
        [fact("tabs", "Never mind the tabs", category="rule", source="conversation", details={"_doubted": "-"})]
    )
    page.go("Review")
    assert page.texts("section h2") == ["Withdrawn2", "Unconfirmed rules1"]
    page.find(".explanation", "did not state these")
    page.click("button", "Put back")
    page.click(".withdrawns button", "Forget")
    page.click("dialog input")
    page.click("dialog button", "Forget")
    page.click(".doubteds button", "Confirm")
    page.find("#waiting", "1")
    assert "Brandt" in memory.prefetch("Who is my landlord?").text
    assert "Okafor" not in str(list(memory.export_records()))
    assert "details" not in memory.show("tabs")


def test_the_graph_is_explored_from_node_to_node(visit):
    page = visit([*sample(), *(link(f"vm{n:03}", "runs_on", "router") for n in range(500))])
    page.go("Graph")
    page.click("a.node", "nas.ip")
    page.find(".centre", "nas.ip")
    assert page.texts(".outgoing code") == ["router", "backup.time"]
    page.click("a.node", "router")
    page.find("h2", "501 incoming")
    page.click("button", "Next")
    page.find("a.node", "vm011")
    assert len(page.texts("a.node")) == len(page.texts("path")) == 12
    page.click("option", "behind (1)")
    page.find("a.node", "nas.ip")
    assert page.texts(".trail a") == ["Graph", "nas.ip"]


def test_the_timeline_goes_by_day_and_grows_on_request(visit):
    days = [f"2026-03-{day:02}T09:30:00Z" for day in range(1, 21) for _ in "12"]
    page = visit({"kind": "event", "id": f"e{n}", "text": f"Step {n}", "at": at} for n, at in enumerate(days))
    page.go("Timeline")
    page.click("button", "Show more")
    page.find("a.card", "Step 0")
    assert len(page.texts("a.card")) == 40 and len(page.texts(".day")) == 20
    assert "20 March 2026" in page.texts(".day h2")[0] and page.texts("a.card time")[0] == "09:30"


def test_status_is_charted(page, memory):
    memory.optimize()
    page.go("Status")
    figures = memory.status()
    assert page.texts(".figures b")[:2] == [str(figures["items"]), str(figures["links"])]
    assert page.texts(".bars b")[:8] == [str(count) for count in figures["kinds"].values()]
    page.find("dd", "1, the newest just now")


def test_it_works_by_keyboard_alone(page, memory):
    page.go("Status")
    page.press("/")
    page.find("input[type=search]:focus")
    page.press("jellyfin")
    page.find("h2", "Best matches")
    page.press(DOWN + UP + DOWN + ENTER)
    page.find("h1", "jellyfin.port")
    page.press(TAB + ENTER + ESCAPE + TAB + ENTER)  # Edit, never mind, Pin
    page.find("button:focus", "Unpin")
    page.press(TAB + ENTER)
    page.find("dialog button:focus", "Cancel")
    page.press(ENTER)
    page.find("main button:focus", "Forget")
    assert memory.show("jellyfin.port")["pinned"]


def test_stored_markup_stays_text(visit):
    fields = dict.fromkeys(("title", "category", "keywords", "agent"), MARKUP)
    details = {MARKUP: MARKUP, "_message": "said"}
    proposed = [{"text": f"or {MARKUP}", "source": MARKUP}]
    page = visit(
        [
            message("said", MARKUP, speaker=MARKUP, session=MARKUP, agent=MARKUP),
            {"kind": "event", "id": "event", "text": MARKUP, "project": MARKUP, **fields},
            fact(MARKUP, f"was {MARKUP}", at="2026-01-01", source="model"),
            fact(MARKUP, f"zebra {MARKUP}", source="model", details=details, conflicts=proposed, **fields),
            link(MARKUP, MARKUP, f"other {MARKUP}"),
        ]
    )
    showing = 0
    for _ in each_view(page, "zebra"):
        showing += MARKUP in page.texts("body")[0]
        assert page.texts(":is(main, dialog) img") == [] and "bold" not in page.texts("b")
    assert showing == 13  # all but the status


def test_the_browser_enforces_the_policy(page):
    assert page.run("try { document.body.innerHTML = '<p>' } catch (error) { return error.name }") == "TypeError"
    assert "TrustedHTML" in "".join(page.errors())


@pytest.mark.parametrize("width", [320, 760])
def test_nothing_overflows_a_narrow_window(visit, memory, width):
    long = "w" * 300
    add_work(memory)
    memory.pause(project=long)
    wide = [fact(long, f"zebra {long}", category=long, source="model"), link(long, long, f"{long}2")]
    page = visit([*sample(), *wide, message("wide", long, "checkout", at=ago(0), project=long, agent=long)])
    page.look(width=width)
    assert [page.run(OVERFLOWS) for _ in each_view(page, "zebra")] == [False] * 14


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_schemes(page, scheme):
    def luminance(name):
        digits = page.run("return getComputedStyle(document.body).getPropertyValue(arguments[0])", f"--{name}")[1:]
        shares = [byte / 255 for byte in bytes.fromhex(digits if len(digits) == 6 else "".join(d * 2 for d in digits))]
        linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page.look(scheme=scheme)
    assert (luminance("page") > luminance("ink")) == (scheme == "light")
    for ink in ("ink", "soft", "accent", "bad"):
        for ground in ("page", "panel", "hover", "wash", "warn-wash"):
            darker, lighter = sorted(map(luminance, (ink, ground)))
            assert lighter / darker >= 4.5, (ink, ground)  # WCAG's level AA


def test_an_empty_store_says_what_to_try(visit):
    page = visit([])
    advice = {
        "Memories": "agy-memory setup",
        "Conversations": "No conversations",
        "Review": "Nothing to review",
        "Graph": "agy-memory link",
        "Timeline": "add-event",
    }
    for view, text in advice.items():
        page.go(view)
        page.find(".empty", text)
    page.go("Status")
    assert page.texts(".figures b")[0] == "0" and "NaN" not in page.texts("main")[0]
