// The look back of `brief --since`: what was done, and what kept coming back.

import { call } from "./api.js";
import { h } from "./dom.js";
import { withCode } from "./feedback.js";
import { number } from "./format.js";
import { card, choice, empty, heading, live, section } from "./parts.js";
import { chosen, projectMenu } from "./place.js";

const PERIODS = [7, 30, 90].map((days) => [days, `Last ${days} days`]);
const period = { days: 7 };

export async function insights() {
  const menu = await projectMenu();
  const [results, refresh] = live(async () => {
    const found = await call("insights", { ...chosen, ...period });
    if (!found.length) return empty("Nothing in this time", "Try a longer one, or another project.");
    return found.map(({ title, total, entries }) => {
      const note = total > entries.length && `${entries.length} of ${number(total)}`;
      return section(title, note, h("div.list", entries.map(entry)));
    });
  });
  await refresh();
  return [
    heading("Insights", "What was done, and what kept coming back."),
    h("div.filters", menu, choice("Period", period, "days", PERIODS, refresh)),
    results,
  ];
}

function entry(it) {
  if (!it.line) return card(it);
  const line = h("a.card", { href: `#/${it.is_in_a_turn ? "turn" : "item"}/${it.n}` }, withCode(it.line));
  return it.command ? h("div", line, h("code.command", it.command)) : line;
}
