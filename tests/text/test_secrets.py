import itertools
import re
import string
import sys

import pytest

from _agy_memory.text import secrets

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
        "7-day Pass: 120.50, primary key: user_id, GPIO pin 17",
        "task-management-for-small-teams and sk-learn-is-a-nice-library",
        "I don't remember this: what was the port? Don't forget that we ship on Friday.",
        "Forget that, let's do it another way",
    ],
)
def test_what_is_no_secret_stays(text):
    assert secrets.redact(text) == text


@pytest.mark.parametrize(
    ("prompt", "left"),
    [
        ("Plan my week. Don't remember this: I am ill.\nVery.", "Plan my week. [withheld]"),
        ("I earn 90k. Please don't store that.", "[withheld]"),
        ("Merk dir das nicht: ich kündige", "[withheld]"),
        ("Forget that my locker code is QX-4471", "[withheld]"),
    ],
)
def test_an_off_the_record_remark_takes_its_reply_along(prompt, left):
    assert secrets.redact_exchange(prompt, "I will not keep what you said.") == (left, "")
    assert secrets.redact_exchange(left, "A hook redacted the prompt earlier.") == (left, "")


def test_a_reply_does_not_repeat_a_secret():
    prompt = "DB_PASSWORD=swordfish <private>ask Zbigniew about the loan</private>"
    assert secrets.redact_exchange(prompt, "I used swordfish, and will ask Zbigniew.")[1] == (
        "I used [redacted], and will ask [redacted]."
    )


def test_no_cue_keeps_a_pattern_from_a_line_that_it_matches():
    names = "Passwort passwd passphrase passcode _pass pw _pwd Kennwort secret Token key credentials PIN PIN-Code"
    names += " pincode puk cvv cvc --password --db-passphrase --token --secret --apikey Bearer x://me"
    keys = map("".join, itertools.product(("API", "access"), ("", " ", "-"), ("key", "Schlüssel")))
    signs, values = ("", " ", "=", ":", ": ", " => ", " is ", " for the NAS is "), ("4821", "0000", TAIL, "a@b")
    lines = list(map("".join, itertools.product([*names.split(), *keys], signs, values)))
    matched = [(shape, line) for shape in secrets._SHAPES for line in lines if re.search(shape.pattern, line)]
    assert len(matched) > 500
    assert [line for shape, line in matched if not shape.lines_in(line.lower())] == []


def test_a_cue_sees_every_character_that_a_pattern_takes_for_it():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    spelt = secrets._as_cues_are_spelt(everything)
    assert len(spelt) == len(everything)
    for pattern, wanted in {r"\d": string.digits, **{f"(?i){c}": c for c in string.ascii_lowercase + "ü"}}.items():
        assert {spelt[match.start()] for match in re.finditer(pattern, everything)} == set(wanted)
