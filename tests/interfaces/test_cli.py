import json
import os
import pty
import subprocess
import sys

import pytest

from _agy_memory.interfaces import commands
from tests.support import ROOT, fact


@pytest.fixture
def layers(cli):
    episode = ["--id", "nas.move", "--topic", "infra", "--title", "NAS move", "--narrative", "Disks for the NAS came"]
    learning = ["--id", "nas.scrub", "--insight", "Scrub the NAS monthly", "--category", "ops", "--context", "bad disk"]
    return [
        cli("add", "--id", "nas.ip", "--fact", "The NAS is at 10.0.0.5", "--category", "infra").stdout,
        cli("add-episode", *episode, "--period", "spring", "--stance", "hopeful", "--entities", "Ann").stdout,
        cli("add-learning", *learning).stdout,
        cli("link", "--source", "service.immich", "--target", "nas.ip", "--relation", "hosted_on").stdout,
    ]


def test_writes_answer_as_the_legacy_engine_did(layers, cli):
    assert layers == [
        "Added fact nas.ip\n",
        "Added episode nas.move\n",
        "Added learning nas.scrub\n",
        "Linked: service.immich --[hosted_on]--> nas.ip\n",
    ]
    assert cli("unlink", "--source", "x", "--target", "y").stdout == "Unlinked: x <-> y\n"
    assert cli("--version").stdout.startswith("agy_memory.py ")


def test_list_has_the_legacy_shape(layers, cli):
    rule = "=" * 80
    assert cli("list").stdout.split("\n") == [
        *(rule, "SEMANTIC FACTS (1)", rule, f"{'nas.ip':25} | {'infra':12} | The NAS is at 10.0.0.5", ""),
        *(rule, "NARRATIVE CHRONICLES & EPISODES (1)", rule, "▶ [nas.move] NAS move (spring) [active] (Topic: infra)"),
        *("  Narrative: Disks for the NAS came", "  Stance:    hopeful", ""),
        *(rule, "EXPERIENTIAL LEARNINGS & HEURISTICS (1)", rule),
        *(f"{'nas.scrub':25} | {'ops':12} | Scrub the NAS monthly (Context: bad disk)", ""),
        *(rule, "ENTITY GRAPH LINKS & RELATIONS (1)", rule, f"{'service.immich':30} --[hosted_on]--> nas.ip", ""),
    ]


def test_prefetch_has_the_legacy_headings_and_ends_entries_with_key_and_date(layers, cli):
    day = json.loads(cli("show", "nas.ip", "--json").stdout)["updated_at"][:10]
    assert sorted(cli("prefetch", "NAS").stdout.strip().split("\n\n")) == [
        "[💡 Learnings & Heuristics]\n" + f"• (ops) Scrub the NAS monthly [Context: bad disk] [nas.scrub, {day}]",
        "[📖 Narrative Context - Episodic Memory]\n• [NAS move | spring | active]\n"
        f"  Context: Disks for the NAS came\n  Stance: hopeful\n  Entities: Ann [nas.move, {day}]",
        "[🧠 Memory Context - Facts]\n" + f"• (infra) The NAS is at 10.0.0.5 [nas.ip, {day}]",
    ]
    assert (
        "[🔗 Linked Entity Relations]\n• Linked Fact via 'hosted_on': (infra) The NAS"
        in cli("prefetch", "immich").stdout
    )


def test_the_immich_example(memory, cli):
    memory.import_records(
        fact(f"infra.host{n}.ip", f"Host{n} IP is 10.0.0.{n}", keywords="server ip") for n in range(20)
    )
    text = "Beelink Host IP is 100.114.118.47"
    cli(
        "add", "--id", "infra.beelink.ip", "--category", "infra", "--fact", text, "--keywords", "beelink host server ip"
    )
    cli("link", "--source", "service.immich", "--target", "infra.beelink.ip", "--relation", "hosted_on")
    output = cli("prefetch", "Wie lautet die IP für Immich?").stdout
    assert text in output and "10.0.0." not in output


@pytest.mark.parametrize(
    "words",
    [
        ["--force push policy"],
        ["--force", "push", "policy"],
        ["--json is what force push policy needs"],
        ["--budget", "900", "--force push policy"],
        ["--", "--db", "force push policy"],
    ],
)
def test_a_prompt_may_start_with_dashes(memory, cli, words):
    memory.add("git.policy", "Force push needs a second pair of eyes")
    assert "• (general) Force push" in cli("prefetch", *words).stdout


def test_flags_take_their_legacy_spellings(cli, memory):
    cli("--db", memory.path, "add", "--id=a", "--fact", "-5", "--cat", "weather")
    assert (memory.show("a")["text"], memory.show("a")["category"]) == ("-5", "weather")


def test_text_is_utf8_in_any_locale_and_from_stdin(cli):
    ascii_only = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    cli("add", "--id", "müll", "--fact", "Müll kommt montags 🗑", env=ascii_only)
    cli("add", "--id", "bad", "--fact", "-", stdin="\ufeffcafé \0 walrus\n".encode())
    cli("add", "--id", "worse", "--fact", b"\xff\xfe narwhal")
    assert "Müll kommt montags 🗑" in cli("prefetch", "-", stdin="Müll?", env=ascii_only).stdout
    assert "\ncafé \ufffd walrus" in cli("show", "bad").stdout
    assert "\ufffd narwhal" in cli("show", "worse").stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_value_in_another_encoding_is_refused_and_not_garbled(cli, memory, encoding):
    assert "not UTF-8" in cli("add", "--id", "a", "--fact", "-", stdin="Müll".encode(encoding), code=2).stderr
    assert memory.list() == []


@pytest.mark.parametrize("flags", [[], ["--session", "s", "--budget=900"], ["--project", "shop"]])
def test_prefetch_gives_the_same_past_argparse_as_through_it(cli, memory, flags):
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    memory.add("nas.name", "The NAS is called walrus", project="shop")
    direct = cli("prefetch", "Which NAS?", *flags).stdout
    assert "10.0.0.5" in direct and direct == cli("prefetch", *flags, "--", "Which NAS?").stdout


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["serach", "x"], 2, "Did you mean 'search'?"),
        (["add", "--id", "a"], 2, "Missing --fact."),
        (["add", "--id", "a", "--fact", "b", "--keyowrds", "c"], 2, "Did you mean '--keywords'?"),
        (["add", "--id", "--fact", "b"], 2, "--id needs a value"),
        (["add", "--id", "a", "--fact", "two", "words"], 2, "Put quotes"),
        (["search", "x", "--limt", "3"], 2, "Did you mean '--limit'?"),
        (["update", "a", "--fact", "b"], 2, "no flag '--fact'. See"),
        (["import", "--from", "cluade"], 2, "Did you mean 'claude'?"),
        (["search", "x", "--limit", "-1"], 2, "1 or more"),
        (["search", "x", "--limit", "many"], 2, "--limit must be a whole number"),
        (["list", "--kind", "facts"], 2, "Use one of fact,"),
        (["list", "--since", "whenever"], 2, "not a time"),
        (["show", "nothing"], 1, "Nothing is stored under 'nothing'"),
        (["list", "--db", "."], 1, "Cannot open"),
    ],
)
def test_an_error_is_one_line_with_cause_and_fix(cli, words, code, message):
    done = cli(*words, code=code)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr


def test_no_command_prints_escape_codes_that_were_stored(memory, cli):
    evil = "walrus \x1b[2J\x9b31m\u202e"
    memory.add(evil, "walrus")
    memory.add(evil, evil, category=evil, keywords=evil, details={evil: evil})
    memory.link(evil, "b", evil)
    for words in (["list"], ["search", "walrus"], ["prefetch", "walrus"], ["show", evil, "--history"], ["export"]):
        for output in (cli(*words).stdout, cli(*words, "--json").stdout if words != ["export"] else "walrus"):
            assert "walrus" in output and not {"\x1b", "\x9b", "\u202e"} & set(output)


def test_explain_shows_signals_and_near_misses(memory, cli):
    memory.import_records([fact("nas", "The NAS is at 10.0.0.5"), fact("tv", "The TV is at 10.0.0.50")])
    output = cli("prefetch", "--explain", "is the TV at 10.0.0.5?").stdout
    assert "identifier" in output and "left out: holds 10.0.0.50" in output
    (hit,) = json.loads(cli("search", "NAS", "--json").stdout)
    assert hit["score"] == pytest.approx(sum(hit["signals"].values()), abs=0.001)


def test_help_is_grouped_and_every_command_has_its_own(cli):
    overview = cli().stdout
    for group, members in commands.by_group().items():
        assert f"\n{group}:\n" in overview
        assert all(f"  {command.name} " in overview for command in members)
    assert "agy-memory add --id nas.ip" in cli("add", "--help").stdout


def on_terminal(*words, typed="", env=None):
    ours, theirs = pty.openpty()
    command = [sys.executable, ROOT / "agy_memory.py", *words]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    os.write(ours, typed.encode())
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, timeout=60)
    os.write(theirs, b"\n")
    output = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    return output


def test_revert_says_how_to_undo_a_new_item(memory, cli):
    memory.add("a", "One")
    assert "`forget` removes it" in cli("revert", "a", code=1).stderr


def test_forget_asks_only_on_a_terminal(memory, cli):
    memory.import_records([fact("a", "One"), fact("b", "Two")])
    assert "[y/N]" in on_terminal("forget", "a", typed="n\n")
    assert len(memory.list()) == 2
    on_terminal("forget", "a", typed="y\n")
    cli("forget", "b")
    assert memory.list() == []


def test_a_terminal_gets_colour_width_and_hints(memory, cli):
    memory.add("a", "walrus " * 40)
    assert "\x1b[1m" in on_terminal("list")
    plain = on_terminal("list", env={"NO_COLOR": "1"})
    assert "\x1b" not in plain and max(map(len, plain.splitlines())) <= 80
    assert "other projects" in plain and "other projects" not in cli("list").stdout
    assert "Try" in on_terminal("search", "penguin")
    piped = cli("search", "penguin")
    assert piped.stdout + piped.stderr == ""


def test_every_flag_is_a_keyword_of_its_method(memory, home):
    (home / "empty.jsonl").write_text("")
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    assert memory.prefetch("Where is the NAS?", explain=True).hits[0].signals
    assert list(memory.search("NAS", group=True, explain=True)) == ["fact"]
    assert memory.add_event("error", "Full", file=["a.py"], session="s")["details"]["files"] == ["a.py"]
    assert memory.add_decision("d", "Which?", "This", alternative=["That"])["details"]["alternatives"] == ["That"]
    assert [each["session"] for each in memory.list(sessions=True)] == ["s"]
    assert memory.optimize(no_age=True, apply=False)["dry_run"]
    assert memory.import_path(home / "empty.jsonl", stats=True)["outcomes"] == {}
    assert memory.forget("nas.ip", yes=True)["forgotten"] == ["nas.ip"]


def test_the_database_may_be_named_before_a_hook(cli, home):
    cli("--db", home / "other.db", "add", "--id", "nas", "--fact", "The NAS is at 10.0.0.5")
    payload = json.dumps({"session_id": "s", "cwd": str(home), "prompt": "Where is the NAS?"})
    assert "10.0.0.5" in cli("--db", home / "other.db", "hook", "claude", "UserPromptSubmit", stdin=payload).stdout


def test_a_flag_is_not_taken_for_the_value_of_another(cli):
    assert "--session" in cli("prefetch", "--session", "--explain", "NAS", code=2).stderr


@pytest.mark.parametrize("value", ["--", "-5C", "--help", "-h", "--fact=1 --id", ""])
def test_a_value_may_look_like_a_flag(cli, memory, value):
    cli("add", "--i", "-key", "--fa", "The door", "--keywords", value)
    cli("update", "-key", f"--source={value}")
    record = json.loads(cli("show", "-key", "--json").stdout)
    assert (record.get("keywords", ""), record.get("source", "")) == (value, value)


def test_a_flag_may_be_abbreviated_beside_a_text(cli, memory):
    memory.import_records([fact("nas", "The NAS is old"), fact("disk", "The NAS has a disk")])
    assert len(json.loads(cli("search", "NAS", "--lim", "1", "--js").stdout)) == 1


def test_help_is_given_where_it_is_asked_for_and_not_for_a_prompt(cli):
    for words in (["--help", "search"], ["search", "-h", "git"], ["search", "git", "--help"]):
        assert cli(*words).stdout.startswith("usage: agy-memory search")
    assert cli("prefetch", "--session", "s", "--help").stdout == ""
