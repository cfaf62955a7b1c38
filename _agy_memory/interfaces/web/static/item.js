// One item's page: what it says, where that came from, how it changed, and what it is linked to.

import { confirmButton, outcomeForm, pinButton, proposals, putBackButton } from "./actions.js";
import { call } from "./api.js";
import { bar } from "./charts.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { editor } from "./editor.js";
import { forgetButton } from "./forgetting.js";
import * as format from "./format.js";
import { versions } from "./history.js";
import { button, card, endedTag, kind, section, terms } from "./parts.js";

const FIRST_CHARACTERS = 20_000; // a browser needs seconds to lay out a book
const HIGH_LEVEL = 3;

export async function item(place, n) {
  const [it, around] = await Promise.all([call("item", { n }), call("neighbours", { n })]);
  const tags = [it.pinned && "pinned", it.status].map((tag) => tag && h("span.tag", tag));
  const outcome = Object.hasOwn(format.OUTCOMES, it.status) ? "Correct the outcome" : "How did it turn out?";
  return [
    h("p.meta", kind(it.kind), tags, endedTag(it)),
    h("h1.key", it.id),
    h(
      "div.split",
      h(
        "div",
        it.ended && ending(it),
        statement(it, place),
        it.proposals.length > 0 && section("Another value was proposed", "", h("div.list", proposals(it))),
        it.kind === "decision" && section(outcome, "", outcomeForm(it)),
        it.origin && section("Source message", "", h("div.list.origin", card(it.origin))),
        versions(it),
      ),
      h("aside", facts(it), activation(it.activation), links(around)),
    ),
  ];
}

function ending(it) {
  const when = format.moment(it.ended_at ?? it.expires);
  const what = it.ended === "expired" ? `It expired on ${when}` : `It was ${it.ended} on ${when}`;
  return h("div.warning", h("p", `${what}, and no agent is given it.`), putBackButton(it));
}

// The item's text, or its editor.
function statement(it, place) {
  const region = h("div");
  function show(isEditing) {
    place.isEditing = isEditing;
    const form = isEditing && editor(it, turnTo(false), () => (place.isEditing = false));
    return fill(region, form || wording(it, turnTo(true)));
  }
  const turnTo = (isEditing) => () => show(isEditing).querySelector("textarea, .actions button").focus();
  return show(place.isEditing ?? Boolean(draftOf("edit", it)));
}

function wording(it, edit) {
  const text = h("p.body", it.text.slice(0, FIRST_CHARACTERS));
  const rest = h("button.more", { onclick: () => fill(text, it.text) && rest.remove() }, "Show all of it");
  const { context: question, ...others } = it.details;
  const details = it.question ? others : it.details;
  return h(
    "div.panel",
    it.title && h("h2", it.title),
    it.question && h("p.question", plain(question)),
    text,
    it.quote && h("blockquote", it.quote),
    it.text.length > FIRST_CHARACTERS && rest,
    terms(Object.entries(details).map(([name, value]) => [name, plain(value)])),
    h(
      "div.actions",
      button(draftOf("edit", it) ? "Edit your unsaved draft" : "Edit", edit),
      pinButton(it),
      it.unconfirmed && confirmButton(it),
      forgetButton(it, "#/search"),
    ),
  );
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function facts(it) {
  const known = {
    project: format.project(it.project),
    category: it.category,
    keywords: it.keywords,
    source: it.speaker || format.source(it.source),
    agent: it.agent,
    conversation: it.session && h("a", { href: `#/turn/${it.origin?.n ?? it.n}` }, it.session),
    given: it.times_given > 0 && format.counted(it.times_given, "time"),
    importance: format.percent(it.importance),
    confidence: format.percent(it.confidence),
    [it.layer === "history" ? "happened" : "stored"]: format.moment(it.at),
    changed: it.updated_at !== it.at && format.moment(it.updated_at),
    expires: it.expires && !it.ended && format.moment(it.expires),
  };
  return section("About", "", terms(Object.entries(known)));
}

function activation({ level, dormant, uses }) {
  const used = Math.round(uses) ? `Used about ${format.counted(Math.round(uses), "time")}.` : "Hardly used so far.";
  const state = level < dormant ? "A direct question still finds it." : "Use raises it, and time lowers it.";
  return section(
    "Activation",
    level < dormant ? "dormant" : "active",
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
