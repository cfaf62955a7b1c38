// One item's page: what it says, where that came from, how it changed, and what it is linked to.

import { confirmButton, forgetButton, outcomeForm, pinButton, proposals } from "./actions.js";
import { call } from "./api.js";
import { bar } from "./charts.js";
import { fill, h } from "./dom.js";
import { editor } from "./editor.js";
import * as format from "./format.js";
import { versions } from "./history.js";
import { button, card, kind, section, terms } from "./parts.js";

const FIRST_CHARACTERS = 20_000; // a browser needs seconds to lay out a book
const HIGH_LEVEL = 3;

export async function item(n) {
  const [it, around] = await Promise.all([call("item", { n }), call("neighbours", { n })]);
  const tags = [it.pinned && "pinned", it.status].map((tag) => tag && h("span.tag", tag));
  return [
    h("p.meta", kind(it.kind), tags),
    h("h1.key", it.id),
    h(
      "div.split",
      h(
        "div",
        statement(it),
        it.proposals.length > 0 && section("Another value was proposed", "", h("div.list", proposals(it))),
        it.kind === "decision" && it.status === "pending" && section("How did it turn out?", "", outcomeForm(it)),
        it.origin && section("Source message", "", h("div.list.origin", card(it.origin))),
        versions(it),
      ),
      h("aside", facts(it), activation(it.activation), links(around)),
    ),
  ];
}

function statement(it) {
  const text = h("p.body", it.text.slice(0, FIRST_CHARACTERS));
  const rest = h("button.more", { onclick: () => fill(text, it.text) && rest.remove() }, "Show all of it");
  const edit = button("Edit", open);
  const shown = h(
    "div.panel",
    it.title && h("h2", it.title),
    text,
    it.text.length > FIRST_CHARACTERS && rest,
    terms(Object.entries(it.details).map(([name, value]) => [name, plain(value)])),
    h("div.actions", edit, pinButton(it), it.unconfirmed && confirmButton(it), forgetButton(it, "#/search")),
  );
  function open() {
    const form = editor(it, () => {
      form.replaceWith(shown);
      edit.focus();
    });
    shown.replaceWith(form);
    form.elements[0].focus();
  }
  return shown;
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function facts(it) {
  const known = {
    project: it.project || "global",
    category: it.category,
    keywords: it.keywords,
    source: it.speaker || format.source(it.source),
    agent: it.agent,
    session: it.session,
    importance: format.percent(it.importance),
    confidence: format.percent(it.confidence),
    [it.layer === "history" ? "happened" : "stored"]: format.moment(it.at),
    changed: it.updated_at !== it.at && format.moment(it.updated_at),
  };
  return section("About", "", terms(Object.entries(known)));
}

function activation({ level, dormant, uses }) {
  const used = Math.round(uses) ? `Used about ${format.counted(Math.round(uses), "time")}.` : "Hardly used so far.";
  const state = level < dormant ? "Dormant, but a direct question finds it." : "Use raises it, and time lowers it.";
  return section(
    "Activation",
    level.toFixed(2),
    bar((level - dormant) / (HIGH_LEVEL - dormant)),
    h("p.note", `${used} ${state}`),
  );
}

function links({ centre, incoming, outgoing }) {
  const total = incoming.total + outgoing.total;
  const row = (arrow) => (link) =>
    h("li", h("span.note", arrow(link.relation)), " ", h("a", { href: `#/item/${link.n}` }, link.id));
  const rows = [outgoing.links.map(row((name) => `${name} →`)), incoming.links.map(row((name) => `← ${name}`))];
  if (!total) return section("Links", "", h("p.note", "None."));
  return section(
    "Links",
    format.number(total),
    h("ul.links", rows),
    h("a", { href: `#/graph/${centre.n}` }, "Explore in the graph"),
  );
}
