// The keys beyond the browser's own: "/" to search, and the arrows to walk from a search box through its results.

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && !event.target.closest("input, textarea, select, form, dialog")) {
    event.preventDefault();
    if (box) box.select();
    else location.hash = "#/search";
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll("input[type=search], a.card, a.node")];
  if (step && stops.includes(event.target)) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
}
