// Search as you type. Without words, it lists what changed last.

import { putBackButton } from "./actions.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { card, cards, choice, empty, live, options, paged } from "./parts.js";

const PERIODS = { "Any time": null, "Last 24 hours": 1, "Last 7 days": 7, "Last 30 days": 30, "Last 365 days": 365 };
const RECALL = { "Expired or not": null, "Expired or withdrawn": true };
const UNCOUNTED = { kind: [], category: [], status: [], project: [] };
let last = { query: "", kind: null, category: null, status: null, project: null, days: null, lapsed: null };

export async function search(place) {
  const state = (last = place.filters ??= { ...last });
  const [results, refresh] = live(() => found(place), place);
  const box = h("input.big", {
    type: "search",
    value: state.query,
    placeholder: "Search by words, a name, an address or a question",
    "aria-label": "Search",
    autofocus: true,
    autocomplete: "off",
    spellcheck: false,
    oninput() {
      state.query = box.value;
      refresh();
    },
  });
  const filters = h("div.filters", menus(state, place.choices ?? UNCOUNTED, refresh));
  await refresh();
  // Counting takes a moment in a large store, and nobody should have to wait for it to type.
  call("choices").then((choices) => {
    const focused = [...filters.children].indexOf(document.activeElement);
    fill(filters, menus(state, (place.choices = choices), refresh)).children[focused]?.focus();
  });
  return [h("h1.unseen", "Memories"), box, filters, results];
}

function menus(state, choices, refresh) {
  const fixed = (labelled) => Object.entries(labelled).map((pair) => pair.reverse());
  return [
    choice("Kind", state, "kind", options("Any kind", choices.kind), refresh),
    choice("Category", state, "category", options("Any category", choices.category), refresh),
    choice("Status", state, "status", options("Any status", choices.status), refresh),
    choice("Project", state, "project", options("Any project", choices.project, "global"), refresh),
    choice("Changed", state, "days", fixed(PERIODS), refresh),
    choice("Recall", state, "lapsed", fixed(RECALL), refresh),
  ];
}

async function found(place) {
  const { days, ...asked } = place.filters;
  asked.since = days && new Date(Date.now() - days * 86_400_000).toISOString();
  const load = (offset) => call("search", { ...asked, offset });
  const page = await load(0);
  if (!page.items.length) return nothing(asked);
  const title = asked.query.trim() ? "Best matches first" : "Last changed first";
  return [h("h2.small", title), await paged(place, page, load, asked.lapsed ? toPutBack : cards)];
}

function toPutBack(items) {
  const row = (item) => h("div.beside", card(item), h("div.actions", putBackButton(item)));
  return h("div.list", items.map(row));
}

function nothing({ query, ...filters }) {
  const isFiltered = Object.values(filters).some((value) => value !== null);
  if (query.trim() || isFiltered) {
    return empty("Nothing found", isFiltered ? "Try other words, or fewer filters." : "Try fewer or other words.");
  }
  return empty(
    "No knowledge is stored yet",
    ["Connect an agent with ", h("code", "agy-memory setup"), ", bring in what you have with "],
    [h("code", "agy-memory import"), ", or store a first fact:"],
    h("code.block", 'agy-memory add --id nas.ip --fact "The NAS is at 10.0.0.5"'),
  );
}
