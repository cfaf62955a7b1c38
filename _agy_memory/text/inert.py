"""Stored text is data: these make it safe to show in a terminal or to a model, and cut it to size."""

from .memo import Memo

ELLIPSIS = "…"
HEADING_SIGNS = "🧠📖💡🔗💬🧭📋"  # each of our headings opens with a bracket and one of these


def printable(text: str) -> str:
    """The text with its lines and tabs, but without escape codes and marks that reorder what is shown."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_VISIBLE)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def entry(text: str) -> str:
    """One line that cannot pass for a heading of ours, or close a tag that a host has put around it."""
    text = one_line(text).replace("</", "<\\/")
    if not text.isascii():
        for sign in HEADING_SIGNS:
            text = text.replace(f"[{sign}", f"({sign}")
    return text


def size(text: str) -> int:
    return len(text.encode())


def cut(text: str, limit: int) -> str:
    """At most `limit` bytes, ending in an ellipsis if something is missing."""
    if len(text) <= limit and size(text) <= limit:
        return text
    if limit < size(ELLIPSIS):
        return ""
    return text[:limit].encode()[: limit - size(ELLIPSIS)].decode(errors="ignore").rstrip() + ELLIPSIS


def cut_at_word(text: str, limit: int) -> str:
    """The same, without leaving half a word if that can be helped."""
    if (short := cut(text, limit)) == text:
        return text
    words = short.rpartition(" ")[0].rstrip(",;:")
    return words + ELLIPSIS if 3 * len(words) > 2 * len(short) else short


def _visible(code: int) -> str:
    is_control = (code < 0x20 and chr(code) not in "\n\t") or 0x7F <= code < 0xA0
    reorders = 0x2028 <= code <= 0x202E or 0x2066 <= code <= 0x2069
    is_hidden = 0xD800 <= code <= 0xDFFF or 0xE0000 <= code <= 0xE007F
    return "\ufffd" if is_control or reorders or is_hidden else chr(code)


_VISIBLE = Memo(_visible)
