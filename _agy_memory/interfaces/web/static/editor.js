// The form that edits an item. It sends only what the user changed, and keeps that as a draft until it is saved.

import { stillEnded, update } from "./actions.js";
import { h } from "./dom.js";
import { draftOf, keepDraft } from "./drafts.js";
import * as format from "./format.js";
import { button, field, terms } from "./parts.js";

// `close` shows the item again. `saved` is called before the view is drawn anew.
export function editor(item, close, saved) {
  const controls = controlsFor(item);
  // Compared with what the controls made of the values, since a browser changes line ends.
  const read = () => Object.entries(controls).map(([name, control]) => [name, control.value]);
  const before = Object.fromEntries(read());
  const changed = () => read().filter(([name, value]) => value !== before[name]);

  const { stamp, fields } = draftOf("edit", item) ?? { stamp: item.stamp, fields: [] };
  for (const [name, value] of fields) if (controls[name]) controls[name].value = value;
  const isStale = stamp !== item.stamp;
  const keep = () => keepDraft("edit", item, changed().length > 0 && { stamp, fields: changed() });
  const drop = () => keepDraft("edit", item, null);

  function discard() {
    drop();
    close();
  }
  function onsubmit(event) {
    event.preventDefault();
    if (!changed().length) return discard();
    const values = Object.fromEntries(changed());
    if (values.expires) values.expires = new Date(values.expires).toISOString();
    const mayReturn = item.ended === "expired" && "expires" in values;
    return update(item, values, `Saved. The old value is in its history.${mayReturn ? "" : stillEnded(item)}`, () => {
      drop();
      saved?.();
    });
  }
  function onkeydown(event) {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  }
  // The second half of a double click must not answer a warning that the first has brought up.
  const save = h("button.primary", { onclick: (event) => event.detail < 2 }, isStale ? "Save mine anyway" : "Save");
  return h(
    "form.panel.editor",
    { onsubmit, onkeydown, oninput: keep, onchange: keep },
    isStale && warning(before, fields),
    Object.entries(controls).map(([name, control]) => field(name, control)),
    h("div.actions", save, button("Close", close), button("Discard the draft", discard, "button.danger")),
  );
}

function controlsFor(item) {
  const input = (name, more = {}) => h("input", { value: item[name], autocomplete: "off", ...more });
  const statuses = [...new Set([item.status, ...item.statuses])].map((status) =>
    h("option", { value: status }, status),
  );
  const expires = item.expires ? format.forInput(item.expires) : "";
  return {
    text: h("textarea", { value: item.text, required: true, rows: Math.min(item.text.split("\n").length + 2, 20) }),
    title: input("title"),
    category: input("category"),
    keywords: input("keywords"),
    importance: input("importance", { type: "number", min: 0, max: 1, step: "any", required: true }),
    expires: input("expires", { type: "datetime-local", max: "9000-01-01T00:00", value: expires }),
    ...(item.statuses.length > 0 && { status: h("select", statuses) }),
  };
}

function warning(now, drafted) {
  const names = [...new Set(["text", ...drafted.map(([name]) => name)])];
  return h(
    "div.warning",
    { role: "alert" },
    h("p", h("strong", "This has changed since you began to edit it."), " Your draft is below. Now stored:"),
    terms(names.map((name) => [name, now[name] || "(empty)"])),
  );
}
