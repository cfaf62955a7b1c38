// The conversations, by project and day.

import { call } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { byDay, choice, empty, heading, live, options, paged } from "./parts.js";

let state = { project: null };

// For a link to the conversations of one project: its name must not stand in the address.
export const startWith = (project) => (state = { project });

export async function conversations(place) {
  state = place.filters ??= { ...state };
  const load = (offset) => call("conversations", { ...place.filters, offset });
  let first = await load(0);
  const { projects, paused } = first;
  const [results, refresh] = live(async () => {
    const page = first ?? (await load(0));
    first = null;
    if (page.items.length) return paged(place, page, load, (items) => byDay(items, (it) => it.updated_at, entry));
    const advice = ["Connect an agent with ", h("code", "agy-memory setup"), ", or bring in earlier ones with "];
    return empty("No conversations", advice, h("code", "agy-memory import"), ".");
  }, place);
  await refresh();
  return [
    heading("Conversations", "What was asked and done, and what memory did for it."),
    paused.length > 0 &&
      h("p.warning", "Some recording is paused. See ", h("a", { href: "#/projects" }, "Projects"), "."),
    h("div.filters", choice("Project", place.filters, "project", options("Any project", projects, "global"), refresh)),
    results,
  ];
}

function entry({ n, updated_at: at, opening, session, project, agent, messages }) {
  const facts = [agent, format.counted(messages, "message")].map((fact) => fact && h("span", fact));
  return h(
    "a.card.moment",
    { href: `#/conversation/${n}` },
    h("time", { dateTime: at }, format.hour(at)),
    h("div", h("p.text", opening || session), h("p.meta", h("span.tag", format.project(project)), facts)),
  );
}
