// The conversations, by project and day.

import { call } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { byDay, choice, empty, heading, live, paged } from "./parts.js";

let state = { project: null, query: "" };

// For a link to the conversations of one project: its name must not stand in the address.
export const startWith = (project) => (state = { project, query: "" });

export async function conversations(place) {
  state = place.filters ??= { ...state };
  const load = (offset) => call("conversations", { ...place.filters, offset });
  let first = await load(0);
  const { projects, paused } = first;
  const [results, refresh] = live(async () => {
    const page = first ?? (await load(0));
    first = null;
    if (place.filters.query.trim())
      return page.items.length
        ? paged(place, page, load, (items) => h("div.list", items.map(found)))
        : empty("Nothing found", "Try fewer or other words.");
    if (page.items.length) return paged(place, page, load, (items) => byDay(items, (it) => it.updated_at, entry));
    const advice = ["Connect an agent with ", h("code", "agy-memory setup"), ", or bring in earlier ones with "];
    return empty("No conversations", advice, h("code", "agy-memory import"), ".");
  }, place);
  await refresh();
  const box = h("input.big", {
    type: "search",
    value: place.filters.query,
    placeholder: "Search titles, summaries and turns",
    "aria-label": "Search conversations",
    autocomplete: "off",
    oninput() {
      place.filters.query = box.value;
      refresh();
    },
  });
  const offered = [[null, "Any project"], ...projects.map((name) => [name, format.project(name)])];
  return [
    heading("Conversations", "What was asked and done, and what memory did for it."),
    paused.length > 0 &&
      h("p.warning", "Some recording is paused. See ", h("a", { href: "#/projects" }, "Projects"), "."),
    box,
    h("div.filters", choice("Project", place.filters, "project", offered, refresh)),
    results,
  ];
}

const entry = (it) => line(it, format.hour(it.updated_at));
const found = (it) => line(it, format.ago(it.updated_at));

function line({ n, updated_at: at, title, summary, opening, session, project, agent, messages }, when) {
  const facts = [agent, format.counted(messages, "message")].map((fact) => fact && h("span", fact));
  return h(
    "a.card.moment",
    { href: `#/conversation/${n}` },
    h("time", { dateTime: at }, when),
    h(
      "div",
      h("p.text", title ? h("strong", title) : opening || session),
      summary && h("p.text.note", summary),
      h("p.meta", h("span.tag", format.project(project)), facts),
    ),
  );
}
