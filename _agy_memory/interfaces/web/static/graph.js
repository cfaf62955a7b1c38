// The graph, one neighbourhood at a time: what points at an item on its left, what it points at on its right.

import { call } from "./api.js";
import { h, svg } from "./dom.js";
import { counted, number } from "./format.js";
import { card, choice, empty, heading, kind, live, options, section } from "./parts.js";

const LONGEST_TRAIL = 6;
let trail = [];

export const graph = (place, n) => (n ? neighbourhood(place, n) : startingPoints(place));

async function startingPoints(place) {
  trail = [];
  const box = h("input.big", {
    type: "search",
    value: place.query ?? "",
    placeholder: "Start from…",
    "aria-label": "Start from",
    autofocus: true,
  });
  const [results, refresh] = live(async () => {
    const query = (place.query = box.value).trimStart();
    const nodes = await call("nodes", { query });
    if (nodes.length) return section(query ? "Best matches" : "Most linked", "", h("div.nodes", nodes.map(node)));
    if (query) return empty("Nothing found", "Try fewer or other words.");
    return empty("No links yet", "Relate two keys with ", h("code", "agy-memory link"), ".");
  });
  box.oninput = refresh;
  await refresh();
  return [heading("Graph", "Pick a memory, then follow its links."), box, results];
}

async function neighbourhood(place, n) {
  const state = (place.filters ??= { n, relation: null, page: 0 });
  let shown = await call("neighbours", state);
  const { centre, relations } = shown;
  trail = place.trail ??= [...trail.filter((step) => step.n !== n), centre].slice(-LONGEST_TRAIL);
  const [picture, refresh] = live(async () => drawing(shown));
  const position = h("span.note");
  const previous = h("button", { onclick: () => turn(state.page - 1) }, "Previous");
  const next = h("button", { onclick: () => turn(state.page + 1) }, "Next");
  const pager = h("div.pager", position, previous, next);

  async function turn(page) {
    state.page = Math.min(Math.max(page, 0), shown.pages - 1);
    shown = await call("neighbours", state);
    await show();
  }
  function show() {
    position.textContent = `Page ${number(state.page + 1)} of ${number(shown.pages)}`;
    pager.hidden = shown.pages < 2;
    previous.ariaDisabled = state.page === 0;
    next.ariaDisabled = state.page === shown.pages - 1;
    return refresh();
  }

  await (state.page < shown.pages ? show() : turn(state.page)); // links may have gone since the last visit
  const steps = trail.slice(0, -1).map((step) => h("a", { href: `#/graph/${step.n}` }, step.id));
  return [
    h("p.trail", h("a", { href: "#/graph" }, "Graph"), steps),
    h("h1.key", centre.id),
    h("div.list", card(centre)),
    h(
      "div.filters",
      choice("Relation", state, "relation", options("Any relation", relations), () => turn(0)),
      pager,
    ),
    picture,
  ];
}

function drawing({ centre, incoming, outgoing }) {
  if (!incoming.total && !outgoing.total)
    return empty("It has no links", "Add one with ", h("code", "agy-memory link"), ".");
  const rows = Math.max(incoming.links.length, outgoing.links.length);
  const side = (name, { links, total }) =>
    h(
      `div.side.${name}`,
      total > 0 && h("h2.small", `${number(total)} ${name}`),
      links.map((link) => h("div.spoke", node(link), h("span.relation", h("span", link.relation)))),
    );
  return h(
    "div.panel.graph",
    side("incoming", incoming),
    curves(incoming.links.length, rows, (y) => `M0 ${y}C.6 ${y} .4 0 1 0`),
    h("div.node.centre", kind(centre.kind), h("code", centre.id)),
    curves(outgoing.links.length, rows, (y) => `M0 0C.6 0 .4 ${y} 1 ${y}`),
    side("outgoing", outgoing),
  );
}

// One unit of height is one row, and 0 is the middle, so the curves meet the rows without measuring them.
function curves(count, rows, path) {
  const frame = { viewBox: `0 ${-rows / 2} 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": true };
  const paths = Array.from({ length: count }, (_, row) => svg("path", { d: path(row - (count - 1) / 2) }));
  return h("div.curves", svg("svg", frame, paths));
}

function node({ n, id, kind: name, title, text, project, degree }) {
  const links = h("span.note", { "aria-label": counted(degree, "link") }, number(degree));
  return h(
    "a.node",
    { href: `#/graph/${n}`, title: `${id}\n${text}\n${counted(degree, "link")}` },
    kind(name),
    h("div", h("code", id), h("small", [project, text !== id && (title || text)].filter(Boolean).join(" · "))),
    links,
  );
}
