// The pieces that several views are made of.

import { fill, h } from "./dom.js";
import { withCode } from "./feedback.js";
import * as format from "./format.js";

export const kind = (name) => h(`span.kind.${name}`, name);
export const time = (at) => h("time", { dateTime: at, title: format.moment(at) }, format.ago(at));
export const keyOf = (item) => ({ id: item.id, project: item.project ?? "" });
export const empty = (title, ...advice) => h("div.empty", h("h2", title), h("p", advice));
export const field = (label, control) => h("label.field", h("span", label), control);
export const terms = (pairs) =>
  h(
    "dl",
    pairs.map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
export const heading = (title, lead) => [h("h1", title), h("p.lead", lead)];

// The second half of a double click is ignored: by then, another item's button may be in this one's place.
export function button(label, act, selector = "button") {
  return h(selector, { type: "button", onclick: (event) => event.detail > 1 || act() }, label);
}

export function section(title, note, ...content) {
  return h("section", h("h2", title, note && h("span.note", note)), content);
}

// One item in a list. `more` goes below its text.
export function card(item, more) {
  const tags = [item.pinned && "pinned", item.outdated && "outdated", item.status].filter(Boolean);
  const facts = [item.layer === "knowledge" && h("code", item.id), item.speaker, item.category, item.project];
  return h(
    "a.card",
    { href: `#/item/${item.n}` },
    h("p.text", item.title && h("strong", item.title, " "), item.text),
    h(
      "p.meta",
      kind(item.kind),
      facts.map((fact) => fact && h("span", fact)),
      tags.map((tag) => h("span.tag", tag)),
      time(item.layer === "history" ? item.at : item.updated_at),
    ),
    more,
  );
}

// A menu that sets `state[name]`. `options` are pairs of a value and its label.
export function choice(label, state, name, options, onchange) {
  const menu = h(
    "select",
    { "aria-label": label },
    options.map(([, text]) => h("option", text)),
  );
  menu.selectedIndex = Math.max(
    options.findIndex(([value]) => value === state[name]),
    0,
  );
  state[name] = options[menu.selectedIndex][0];
  menu.onchange = () => {
    state[name] = options[menu.selectedIndex][0];
    onchange();
  };
  return menu;
}

// Options for `choice`, from pairs of a value and its count.
export function options(any, counts, blank = "none") {
  return [[null, any], ...counts.map(([value, count]) => [value, `${value || blank} (${format.number(count)})`])];
}

// A region that follows the user's typing: one request at a time, and the last input always wins.
export function live(draw) {
  const region = h("div.live");
  let isStale = false;
  async function refresh() {
    isStale = true;
    if (region.ariaBusy === "true") return;
    region.ariaBusy = true;
    while (isStale) {
      isStale = false;
      fill(region, await draw().catch((error) => empty("That did not work", withCode(error.message))));
    }
    region.ariaBusy = false;
  }
  return [region, refresh];
}

// A list that grows on request. `load(offset)` gives a page like `first`, and `draw` turns all items into elements.
export function paged(first, load, draw) {
  const region = h("div");
  const items = [];
  function add(page) {
    items.push(...page.items);
    fill(region, draw(items), page.more && h("button.more", { onclick: more }, "Show more"));
  }
  async function more() {
    const shown = items.length;
    const page = await load(shown);
    if (shown === items.length) add(page);
    region.querySelectorAll("a.card")[shown]?.focus();
  }
  add(first);
  return region;
}
