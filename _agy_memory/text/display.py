"""Make stored text safe to show in a terminal or to a model, and cut it to size."""

ELLIPSIS = "…"
HEADING_SIGNS = "🧠📖💡🔗💬🧭📋"  # each of our headings opens with a bracket and one of these

_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)]  # all but the tab and the line feed
_REORDERING = [*range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_HIDDEN = [*range(0xD800, 0xE000), *range(0xE0000, 0xE0080)]
_VISIBLE = dict.fromkeys(_CONTROLS + _REORDERING + _HIDDEN, "\ufffd")


def printable(text: str) -> str:
    """Return the text with its lines and tabs, but without escape codes and marks that reorder what is shown."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_VISIBLE)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def escaped(text: str, limit: int | None = None) -> str:
    """Return one line of at most `limit` bytes that cannot pass for a heading of ours, or close a host's tag."""
    text = one_line(text).replace("</", "<\\/")
    for sign in "" if text.isascii() else HEADING_SIGNS:
        text = text.replace(f"[{sign}", f"({sign}")
    return text if limit is None else cut(text, limit)


def size(text: str) -> int:
    return len(text.encode())


def cut(text: str, limit: int) -> str:
    """Cut a text to at most `limit` bytes, ending in an ellipsis if something is missing."""
    if len(text) <= limit and size(text) <= limit:
        return text
    if limit < size(ELLIPSIS):
        return ""
    return text[:limit].encode()[: limit - size(ELLIPSIS)].decode(errors="ignore").rstrip() + ELLIPSIS


def cut_at_word(text: str, limit: int) -> str:
    """Cut a text like `cut`, without leaving half a word if that can be helped."""
    if (short := cut(text, limit)) == text:
        return text
    words = short.rpartition(" ")[0].rstrip(",;:")
    return words + ELLIPSIS if 3 * len(words) > 2 * len(short) else short


def excerpt(text: str, limit: int) -> str:
    """Return the start of a text as one line of at most `limit` bytes."""
    return cut(one_line(text[: 2 * limit]), limit)


def both_ends(text: str, length: int) -> str:
    """Return a text that is too long to read as its first and last `length` characters, in whole words."""
    if len(text) <= 2 * length:
        return text
    return f"{text[:length].rpartition(' ')[0]}\n{text[-length:].partition(' ')[2]}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 turn" or "2 turns"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: list[str], most: int) -> str:
    """Return the first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
