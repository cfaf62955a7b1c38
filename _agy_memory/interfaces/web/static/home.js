// What memory believes about one project. What is new since the last visit comes first.

import { confirmButton, rateDownButton } from "./actions.js";
import { call } from "./api.js";
import { digestPanel } from "./digest.js";
import { fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { forgetButton } from "./forgetting.js";
import * as format from "./format.js";
import { button, card, empty, paged, section } from "./parts.js";
import { chosen, projectMenu } from "./place.js";

const KEYS = { c: "confirm", e: "edit", d: "did not help", f: "forget" };
const lastVisits = new Map(); // by project; what is new stays so until the page is loaded again

export async function home(place) {
  const menu = await projectMenu();
  const { project } = chosen;
  if (!lastVisits.has(project)) lastVisits.set(project, await call("note_visit", { project }));
  const found = await call("beliefs", { project, ...lastVisits.get(project) });
  const open = [found.todos.map(note), found.left_open.map(leftOpen)].flat();
  const isOld = (item) => !found.new.some(({ n }) => n === item.n);
  const sorted = Object.entries(found.sections).filter(([, first]) => first.more || first.items.some(isOld));
  const sections = sorted.map(async ([title, first]) => {
    const load = (offset) => call("notes", { project, title, offset });
    return section(title, "", await paged((place[title] ??= {}), first, load, (all) => notes(all.filter(isOld))));
  });
  const content = [
    found.new.length > 0 && section("New since your last visit", format.number(found.new.length), notes(found.new)),
    open.length > 0 && section("Open work", "", h("div.list", open)),
    ...(await Promise.all(sections)),
  ].filter(Boolean);
  content[0]?.querySelector("a.card")?.setAttribute("autofocus", "");
  const keys = Object.entries(KEYS).map(([key, verb]) => h("span", h("kbd", key), ` ${verb}`));
  const advice = ["Connect an agent with ", h("code", "agy-memory setup"), ", or digest past conversations below."];
  return [
    h("h1.text", project || "In every project"),
    h("p.lead", "What memory believes, and hands to your agent when it helps."),
    h(
      "div.filters",
      menu,
      project && h("a", { href: "#/share" }, "Share with your team…"),
      content.length > 0 && h("p.meta.keys", h("span", h("kbd", "↓"), " next"), keys),
    ),
    content.length > 0 ? content : empty("No notes yet", advice),
    section("The digest", "your agent’s model writes the notes", await digestPanel(project)),
  ];
}

const notes = (items) => h("div.list", items.map(note));

function note(item) {
  const row = h("div.beside.belief");
  const withKey = (key, control) => Object.assign(control, { ariaKeyShortcuts: key });
  const given = item.times_given ? `Given ${format.counted(item.times_given, "time")}` : "Not given yet";
  const turn = item.origin?.has_session && h("a", { href: `#/turn/${item.origin.n}` }, "Go to its turn");
  async function edit() {
    const close = () => show().querySelector("[aria-keyshortcuts=e]").focus();
    const form = editor(await call("item", { n: item.n }), close);
    fill(row, form).querySelector("textarea").focus();
  }
  const show = () =>
    fill(
      row,
      h(
        "div.about",
        card(item, item.quote && h("blockquote", item.quote)),
        h("p.meta", h("span", format.source(item.source)), h("span", given), turn),
      ),
      h(
        "div.actions",
        item.unconfirmed && withKey("c", confirmButton(item)),
        withKey("e", button("Edit", edit)),
        item.layer === "knowledge" && withKey("d", rateDownButton(item)),
        withKey("f", forgetButton(item)),
      ),
    );
  return show();
}

function leftOpen({ n, title, text }) {
  return h("a.card", { href: `#/conversation/${n}` }, h("p.text", text), h("p.meta", h("span", `Left open in: ${title}`)));
}
