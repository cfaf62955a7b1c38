// The keys beyond the browser's own: "/" to search, the arrows to walk through a list, and those of a note's buttons.

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.closest("input, textarea, select, form, dialog");
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && !isTyping) {
    event.preventDefault();
    if (box) box.select();
    else location.hash = "#/search";
  }
  const note = !isTyping && event.target.closest(".belief");
  const buttons = note ? [...note.querySelectorAll("[aria-keyshortcuts]")] : [];
  const meant = buttons.find((button) => button.ariaKeyShortcuts === event.key);
  if (meant && !event.repeat) {
    event.preventDefault();
    meant.focus();
    meant.click();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll("input[type=search], a.card, a.node")];
  const at = stops.indexOf(note ? note.querySelector("a.card") : event.target);
  if (step && at >= 0) {
    event.preventDefault();
    stops[at + step]?.focus();
  }
}
