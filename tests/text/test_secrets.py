import re
import string
import sys
from collections import Counter

import pytest

from _agy_memory.capture.turn import Turn
from _agy_memory.text import credentials, secrets
from _agy_memory.text.secrets import fingerprint
from scripts.benchmarks.secrets import tried

# Put together here, so that no scanner takes this file for a leak.
TAIL = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4"
PEM = "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{TAIL}\n{TAIL}\n-----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("export API_TOKEN={} && make", "abc123"),
        ("DB_PASSWORD={}\nDB_HOST=db", "swordfish"),
        ("AWS_SECRET_ACCESS_KEY = {}", f"{TAIL}/x+y"),
        ('{{"api_key": {}, "n": 1}}', '"two words"'),
        ("password: {}", "sunshine"),
        ("My card has PIN{} now", "１２３４"),
        ("pin{}", "۱۲۳۴"),
        ("İstanbul: my apı key is {}", TAIL),
        ("paſsword={}", TAIL),
        ("https://example.org/feed?token={}", TAIL),
        ("use {} for it", f"sk-proj-{TAIL}"),
        ("the key is {}.", f"AQ.{TAIL}.{TAIL}"),
        ("GEMINI_KEY={}", f"{TAIL}.{TAIL}"),
        ("({})", f"ghp_{TAIL}"),
        ("id {}", "AKIA" + "ABCDEFGH12345678"),
        ("{}", f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}"),
        ("https://api.telegram.org/bot{}/getMe", f"123456789:AA{TAIL}xyz"),
        ("postgres://app:{}@db.example.org:5432/app", "p@ss/w0rd"),
        ("-H 'Authorization: Bearer {}'", TAIL),
        ("curl -s -u admin:{} https://example.org", "hunter"),
        ("mysql -u root -p{} shop", "hunter"),
        ("tool login --password {} --verbose", "hunter2"),
        ("my key:\n{}\nthanks", PEM),
        ("cut short: {}", PEM[:60]),
        ("The wifi password is {}, thanks", "Tr0ub4dor&3"),
        ("the password for the router is {}", "fuchsbau77"),
        ("Mein WLAN-Passwort lautet {}.", "Xk29!aa"),
        ("My card's PIN is {}.", "4821"),
        ("a {} b", "<private>one <private>two</private> three</private>"),
        ("a {}", "<PRIVATE>never closed\nat all"),
        ("a {} b", "&lt;private&gt;escaped&lt;/private&gt;"),
        ("**Password:** {}", "Zq7vK2mXp9Lw"),
        ("DB_PASSWORD_PROD={}", "Zq7vK2mXp9Lw"),
        ("define('DB_PASSWORD', {});", "'swordfish'"),
        ("<password>{}</password>", "Zq7vK2mXp9Lw"),
        ("- name: DB_PASSWORD\n  value: {}", "Zq7vK2mXp9Lw"),
        ("Server=db;Uid=sa;Pwd={};Encrypt=true", "Zq7vK2mXp9Lw"),
        ("| User | Password |\n|---|---|\n| bob | {} |", "Zq7vK2mXp9Lw"),
        ("curl https://api.example.org \\\n  -u admin:{}", "Zq7vK2mXp9Lw"),
        ("docker login -u bob -p {} registry.example.org", "Zq7vK2mXp9Lw"),
        ("echo {} | sudo -S true", "Zq7vK2mXp9Lw"),
        ("Mi contraseña es {}", "Tr4mpol1n-verde88"),
        ("here you go: {}", "0123456789abcdef0123456789abcdef.AbCdEfGh12345678"),
        ("My passphrase is {}. Thanks", "correct horse battery staple"),
        ("the wifi password is {} for now", "sunny-river-lamp"),
        ("my passphrase is {}", "purple-monkey-dishwasher"),
        ("my password is {}", "spring-river-stone"),
        ("my password is {}", "red fox jumps high"),
        ("Gmail app password: {}", "qzkd wmtr plxv hbgn"),
        ("the password's {}", "Fox43Xx"),
        ("the password’s {}", "Fox43Xx"),
        ("gh secret set DEPLOY --body {} --repo a/b", "hunter"),
        ('requests.get(url, auth=("bob", {}))', '"swordfish"'),
        ("HTTPBasicAuth(user, {})", "'swordfish'"),
        ("İİİ\nAPI_TOKEN={}", "abc123"),
    ],
)
def test_a_secret_goes_and_the_rest_stays(around, secret):
    redacted = secrets.redact(around.format(secret))
    assert redacted == around.format(secrets.REDACTED)
    assert secrets.find(redacted) == []


@pytest.mark.parametrize(
    "text",
    [
        "The NAS is at 192.168.1.20, MAC aa:bb:cc:dd:ee:ff, serial FX-88213-B",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
        "ssh://git@example.org:2222/a/b.git and http://localhost:8080/@me",
        "max_tokens=4096, token = next(tokens), password: str, key = item.key",
        "export API_TOKEN=$TOKEN, PASSWORD=${PASSWORD}, api_key=<your key>",
        "The password is wrong. The wifi password is on the fridge. My token is expired.",
        "The password is stored inside browser memory. The password is out-of-date. The password's length is wrong.",
        "The password is missing upper case letters, and auth=(user, password) fails",
        "7-day Pass: 120.50, primary key: user_id, GPIO pin 17",
        "task-management-for-small-teams and sk-learn-is-a-nice-library",
        "I don't remember this: what was the port? Don't forget that we ship on Friday.",
        "Forget that, let's do it another way",
    ],
)
def test_what_is_no_secret_stays(text):
    assert secrets.redact(text) == text


def cleaned(prompt, reply):
    turn = Turn(prompt, reply, "s").cleaned()
    return turn.user, turn.assistant


@pytest.mark.parametrize(
    ("prompt", "left"),
    [
        ("Plan my week. Don't remember this: I am ill.\nVery.", "Plan my week. [withheld]"),
        ("I earn 90k. Please don't store that.", "[withheld]"),
        ("Merk dir das nicht: ich kündige", "[withheld]"),
        ("Forget that my locker code is QX-4471", "[withheld]"),
        ("Forget that the staging IP is 10.0.0.5. Thanks!", "[withheld]"),
    ],
)
def test_an_off_the_record_remark_takes_its_reply_along(prompt, left):
    assert cleaned(prompt, "I will not keep what you said.") == (left, "")
    assert cleaned(left, "A hook redacted the prompt earlier.") == (left, "")


@pytest.mark.parametrize(
    "prompt",
    [
        "Forget that approach and use a queue instead",
        "Forget my last message, use Postgres 16 on port 5433",
        "Forget my previous question",
        "Forget the tests for now",
        "Remove the parsed tree from memory",
        "Why did you not record this conversation?",
        "Open http://localhost:8080?email=bob@example.org",
        "Don't record the audio in this session, only the screen",
    ],
)
def test_an_ordinary_prompt_is_kept_with_its_reply(prompt):
    assert cleaned(prompt, "Done.") == (prompt, "Done.")
    assert not Turn(prompt).cleaned().request


@pytest.mark.parametrize(
    "prompt",
    [
        "Can you not record this conversation?",
        "Could you please not save this chat",
        "I don't want this conversation recorded.",
        "I don't want you to remember this session",
        "I'd like you to keep this chat off the record",
        "Bitte dieses Gespräch nicht aufzeichnen",
    ],
)
def test_recording_is_stopped_in_many_words(prompt):
    assert Turn(prompt).cleaned().request == "stop"


@pytest.mark.parametrize(
    ("prompt", "what"),
    [
        ("Forget the gate code, I shouldn't have told you", "the gate code"),
        ("I want you to forget my gate code", "my gate code"),
        ("Delete my gate code from your memory, please", "my gate code"),
    ],
)
def test_forgetting_is_asked_for_in_many_words(prompt, what):
    assert Turn(prompt).cleaned().subject == what


def test_a_reply_does_not_repeat_a_secret():
    prompt = "DB_PASSWORD=swordfish <private>ask Zbigniew about the loan</private>"
    assert (
        cleaned(prompt, "I used swordfish, and will ask Zbigniew.")[1] == "I used [redacted], and will ask [redacted]."
    )


def test_a_fingerprint_does_not_give_a_pin_away():
    pins = Counter(fingerprint(f"{pin:04}", "s") for pin in range(10_000))
    assert min(pins.values()) > 100


def test_the_share_of_made_up_secrets_that_is_caught():
    results = [is_caught for _, _, is_caught in tried(0)]
    assert len(results) >= 300 and sum(results) / len(results) >= 0.92


def test_no_cue_keeps_a_name_from_its_pattern():
    lines = [line for _, text, _ in tried(0) for line in text.splitlines() if re.search(credentials._NAME, line)]
    assert len(lines) > 200
    assert [it for it in lines if not any(cue in credentials._lowered(it) for cue in credentials._NAME_CUES)] == []


def test_a_cue_sees_every_character_that_a_pattern_takes_for_it():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    spellings_of = credentials._lowered(everything)
    assert len(spellings_of) == len(everything)
    for letter in string.ascii_lowercase + "ü":
        assert {spellings_of[match.start()] for match in re.finditer(f"(?i){letter}", everything)} == {letter}
