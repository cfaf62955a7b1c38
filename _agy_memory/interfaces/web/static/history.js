// An item's versions, each as what changed since the one before.

import { h } from "./dom.js";
import * as format from "./format.js";
import { asSeen, button, section } from "./parts.js";
import { change } from "./router.js";

const TAGS = { same: "span", removed: "del", added: "ins" };

export const difference = (runs) =>
  h(
    "p.diff",
    runs.map(([how, text]) => h(TAGS[how], text)),
  );

export function versions(item) {
  const { number: latest } = item.versions[0];
  if (latest === 1) return null;
  const note =
    format.counted(latest, "version") +
    (latest > item.versions.length ? `, the last ${item.versions.length} shown` : "");
  return section(
    "History",
    note,
    h(
      "ol.list",
      item.versions.map((each) => version(item, each, each.number === latest)),
    ),
  );
}

function version(item, { number, at, source, diff, changes }, isCurrent) {
  const revert = () =>
    change("revert", { ...asSeen(item), to: number }, "Reverted. The value it replaced is in the history.");
  const isReworded = number === 1 || diff.some(([how]) => how !== "same");
  return h(
    "li.version",
    h(
      "div",
      h("p.meta", h("span", format.moment(at)), h("span", format.source(source))),
      isReworded && difference(diff),
      changes
        .filter(([name]) => name !== "source")
        .map(([name, old, now]) => h("p.changed", `${name}: `, old && h("del", old), now && h("ins", now))),
    ),
    isCurrent ? h("span.tag", "current") : button("Revert to this", revert),
  );
}
