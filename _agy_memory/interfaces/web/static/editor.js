// The form that edits an item. It sends only what the user changed.

import { update } from "./actions.js";
import { h } from "./dom.js";
import { button, field } from "./parts.js";

export function editor(item, close) {
  const input = (name, more = {}) => h("input", { value: item[name], autocomplete: "off", ...more });
  const statuses = [...new Set([item.status, ...item.statuses])].map((status) =>
    h("option", { value: status }, status),
  );
  const controls = {
    text: h("textarea", { value: item.text, required: true, rows: Math.min(item.text.split("\n").length + 2, 20) }),
    title: input("title"),
    category: input("category"),
    keywords: input("keywords"),
    importance: input("importance", { type: "number", min: 0, max: 1, step: "any", required: true }),
    ...(item.statuses.length > 0 && { status: h("select", statuses) }),
  };
  // Compared with what the controls made of the values, since a browser changes line ends.
  const read = () => Object.entries(controls).map(([name, control]) => [name, control.value]);
  const before = Object.fromEntries(read());

  function onsubmit(event) {
    event.preventDefault();
    const changed = read().filter(([name, value]) => value !== before[name]);
    if (!changed.length) return close();
    return update(item, Object.fromEntries(changed), "Saved. The old value is in its history.");
  }
  function onkeydown(event) {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  }
  return h(
    "form.panel.editor",
    { onsubmit, onkeydown },
    Object.entries(controls).map(([name, control]) => field(name, control)),
    h("div.actions", h("button.primary", "Save"), button("Cancel", close)),
  );
}
