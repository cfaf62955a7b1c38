// What `share` would write to the team's file, for the user to choose from.

import { call } from "./api.js";
import { h } from "./dom.js";
import { withCode } from "./feedback.js";
import { button, empty, heading, section, terms } from "./parts.js";
import { chosen, projectMenu } from "./place.js";
import { change } from "./router.js";

export async function share() {
  await projectMenu();
  const { path, added, removed, withheld } = await call("share", chosen);
  const boxes = new Map([...added, ...removed].map((entry) => [entry, h("input", { type: "checkbox", checked: true })]));
  const row = (entry) => h("label.check.card", boxes.get(entry), h("span.words", withCode(entry.slice(2))));
  const list = (title, entries) => entries.length > 0 && section(title, "", h("div.list", entries.map(row)));
  function write() {
    const entries = [...boxes].filter(([, box]) => box.checked).map(([entry]) => entry);
    const message = entries.length ? "Written. Review and commit it, with `.gitattributes`." : "Nothing was chosen.";
    return change("share", { ...chosen, entries }, message);
  }
  const reasons = Object.entries(withheld).map(([key, why]) => [h("code", key), why]);
  return [
    h("p.trail", h("a", { href: "#/home" }, "Home")),
    heading("Share with your team", ["What you tick goes into ", h("code", path), ", which you commit."]),
    list("To add", added),
    list("To take out, as they have ended", removed),
    boxes.size > 0
      ? h("section.actions", button("Write the file", write, "button.primary"))
      : empty("Nothing new to share", "The file has all of this project’s notes that can be shared."),
    reasons.length > 0 && section("Left out", "", h("div.panel", terms(reasons))),
  ];
}
