// Events, day by day.

import { call } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { choice, empty, heading, live, options, paged } from "./parts.js";

const state = { category: null, project: null, until: "" };

export async function timeline() {
  const [results, refresh] = live(events);
  const choices = await call("choices", { kind: "event" });
  const until = h("input", { type: "date", value: state.until, max: "9999-01-01" });
  until.onchange = () => {
    state.until = until.value;
    refresh();
  };
  const filters = h(
    "div.filters",
    choice("Type", state, "category", options("Any type", choices.category), refresh),
    choice("Project", state, "project", options("Any project", choices.project, "global"), refresh),
    h("label.field", h("span", "Up to"), until),
  );
  await refresh();
  return [heading("Timeline", `What happened, newest first. Times are in ${format.zone()}.`), filters, results];
}

async function events() {
  const asked = { ...state, until: state.until ? new Date(`${state.until}T23:59:59.999`).toISOString() : null };
  const load = (offset) => call("events", { ...asked, offset });
  const page = await load(0);
  if (page.items.length) return paged(page, load, byDay);
  return empty("No events", "Agents record them as they work. So does ", h("code", "agy-memory add-event"), ".");
}

function byDay(items) {
  const days = new Map();
  for (const item of items) {
    const day = format.day(item.at);
    days.set(day, [...(days.get(day) ?? []), entry(item)]);
  }
  return [...days].map(([day, entries]) => h("section.day", h("h2.small", day), h("div.list", entries)));
}

function entry({ n, at, category, text, project }) {
  return h(
    "a.card.moment",
    { href: `#/item/${n}`, "data-type": category },
    h("time", { dateTime: at }, format.hour(at)),
    h(
      "div",
      h("p.text", text),
      h("p.meta", h("span.kind.event", category.replaceAll("_", " ")), project && h("span", project)),
    ),
  );
}
