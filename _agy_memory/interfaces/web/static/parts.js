// The pieces that several views are made of.

import { fill, h } from "./dom.js";
import { hasDraft } from "./drafts.js";
import { withCode } from "./feedback.js";
import * as format from "./format.js";

export const kind = (name) => h(`span.kind.${name}`, name);
export const time = (at) => h("time", { dateTime: at, title: format.moment(at) }, format.ago(at));
export const keyOf = (item) => ({ id: item.id, project: item.project ?? "" });
// For a change that must not overwrite, or vouch for, what the user has not seen.
export const asSeen = (item) => ({ ...keyOf(item), stamp: item.stamp });
export const endedTag = ({ ended }) => ended && h("span.tag.bad", ended);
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
  const tags = [
    item.pinned && "pinned",
    item.outdated && "outdated",
    item.resolution ? "resolved" : item.status,
    item.expires && !item.ended && `expires ${format.ago(item.expires)}`,
    hasDraft(item) && "unsaved draft",
  ].filter(Boolean);
  const facts = [item.layer === "knowledge" && h("code", item.id), item.speaker, item.category];
  return h(
    "a.card",
    { href: `#/item/${item.n}` },
    item.question && h("p.text.question", item.question),
    h("p.text", item.title && h("strong", item.title, " "), item.text),
    h(
      "p.meta",
      kind(item.kind),
      facts.map((fact) => fact && h("span", fact)),
      item.project && h("span.project", item.project),
      tags.map((tag) => h("span.tag", tag)),
      endedTag(item),
      time(item.layer === "history" ? item.at : item.updated_at),
    ),
    more,
  );
}

// `more(item)` goes below an item's text.
export function cards(items, more) {
  return h(
    "div.list",
    items.map((item) => card(item, more?.(item))),
  );
}

// A list for each day. `entry` draws an item.
export function byDay(items, timeOf, entry) {
  const days = new Map();
  for (const item of items) {
    const day = format.day(timeOf(item));
    days.set(day, [...(days.get(day) ?? []), entry(item)]);
  }
  return [...days].map(([day, entries]) => h("section.day", h("h2.small", day), h("div.list", entries)));
}

// A menu that sets `state[name]`. `offered` are pairs of a value and its label.
export function choice(label, state, name, offered, onchange) {
  // A chosen value that nothing has any more still filters, so it stays in sight.
  const chosen = state[name];
  const isOffered = offered.some(([value]) => value === chosen);
  const options = isOffered ? offered : [...offered, [chosen, chosen || (name === "project" ? "global" : "none")]];
  const menu = h(
    "select",
    { "aria-label": label },
    options.map(([, text]) => h("option", text)),
  );
  menu.selectedIndex = options.findIndex(([value]) => value === chosen);
  menu.onchange = () => {
    state[name] = options[menu.selectedIndex][0];
    onchange?.();
  };
  return menu;
}

// Options for `choice`, from pairs of a value and its count.
export function options(any, counts, blank = "none") {
  return [[null, any], ...counts.map(([value, count]) => [value, `${value || blank} (${format.number(count)})`])];
}

// A region that follows the user's typing: one request at a time, and the last input always wins.
// With a `place`, a paged list in it starts from its first page again after each input.
export function live(draw, place) {
  const region = h("div.live");
  let isStale = false;
  async function refresh() {
    isStale = true;
    if (region.ariaBusy === "true") return;
    region.ariaBusy = true;
    while (isStale) {
      isStale = false;
      if (place && region.hasChildNodes()) place.shown = 0;
      fill(region, await draw().catch((error) => empty("That did not work", withCode(error.message))));
    }
    region.ariaBusy = false;
  }
  return [region, refresh];
}

// A list that grows on request, and is as long again when the user returns to its `place`.
// `load(offset)` gives a page like `first`, and `draw` turns all items into elements, one `entry` for each.
export async function paged(place, first, load, draw, entry = "a.card") {
  const region = h("div");
  const items = [];
  function add(page) {
    items.push(...page.items);
    fill(region, draw(items), page.more && h("button.more", { onclick: more }, "Show more"));
    return page.more;
  }
  async function more() {
    const shown = items.length;
    const page = await load(shown);
    if (shown === items.length) add(page);
    if (region.isConnected) place.shown = items.length;
    region.querySelectorAll(entry)[shown]?.focus();
  }
  let hasMore = add(first);
  while (hasMore && items.length < place.shown) hasMore = add(await load(items.length));
  return region;
}
