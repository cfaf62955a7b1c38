// Forgetting an item, a conversation or a project. A dry run tells the dialog what will go and what will stay.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { moveDrafts } from "./drafts.js";
import { ask, working } from "./feedback.js";
import { counted, number, project } from "./format.js";
import { button, keyOf, kind, live } from "./parts.js";
import { callAsSeen, change } from "./router.js";

const FIRST_ENTRIES = 50;
const GROUPS = {
  forgotten: "Goes for good",
  reverted: "Stays, without the values from this conversation",
  messages: "Stays, but is kept from the agent",
};

export function forgetButton(item, next) {
  async function forget() {
    const asked = { ...keyOf(item), wording: item.wording, messages: false, also: {} };
    const rehearse = (more) => callAsSeen("forget", { ...asked, ...more, dry_run: true });
    const [alone, withMessages] = await working(async () => [await rehearse(), await rehearse({ messages: true })]);
    const more = withMessages.forgotten.length - alone.forgotten.length;
    let plan = alone;
    const [listed, refresh] = live(async () => groups((plan = await rehearse())));
    fill(listed, groups(alone));
    const box = (set) => h("input", { type: "checkbox", onchange: ({ target }) => (set(target.checked), refresh()) });
    const messages = box((isTicked) => (asked.messages = isTicked));
    const holder = (each) => {
      const tick = (isTicked) => (isTicked ? (asked.also[each.n] = each.wording) : delete asked.also[each.n]);
      return h("li", h("label.check", box(tick), h("div", described(each.id, each))));
    };
    const holders = alone.holders.map(holder);
    const along = item.kind === "message" ? "the rest of its turn" : "the turns and events that tell it";
    const agreed = await ask(
      "Forget this for good?",
      "Forget",
      h(
        "p",
        item.project ? ["It belongs to the project ", h("strong", item.project), "."] : "It is global.",
        extent(alone),
      ),
      more > 0 && h("label.check", messages, `Also forget ${along} (${number(more)})`),
      h(
        "div.plan",
        listed,
        holders.length > 0 && h("div.mentions", h("h3", "Holds the same value, and stays unless you tick it"), h("ul", holders)),
      ),
      finality(alone),
    );
    if (agreed) await carryOut("forget", asked, plan, next);
  }
  return button("Forget…", forget, "button.danger");
}

// `whole` is { project } or { session }. The explanation says which one that is.
export function forgetAllButton(whole, explanation, next) {
  const what = whole.session ? "conversation" : "project";
  async function forget() {
    const plan = await working(() => call("forget_all", { ...whole, dry_run: true }));
    const content = [h("p", explanation), h("div.plan", groups(plan)), finality(plan)];
    if (await ask(`Forget this ${what} for good?`, "Forget", content)) await carryOut("forget_all", whole, plan, next);
  }
  return button(`Forget the ${what}…`, forget, "button.danger");
}

function carryOut(route, values, plan, next) {
  const isGone = (item) =>
    plan.forgotten.includes(item.id) && named(plan, "forgotten", item.id).project === item.project;
  const done = () => moveDrafts((item) => (isGone(item) ? null : item.project));
  return change(route, values, "Forgotten.", { next, done });
}

function extent({ revisions, links, namesakes }) {
  const parts = [revisions && counted(revisions, "earlier value"), links && counted(links, "link")].filter(Boolean);
  return [
    parts.length > 0 && ` Its ${parts.join(" and ")} will go too.`,
    namesakes.length > 0 && ` The same key stays in: ${namesakes.map(project).join(", ")}.`,
  ];
}

function finality({ backups }) {
  const kept = backups > 0 && ` It may stay in ${counted(backups, "backup")}, in the archive beside the database.`;
  return h("p.note", "This cannot be undone.", kept);
}

function groups(plan) {
  return Object.entries(GROUPS).map(([name, title]) => {
    const keys = plan[name] ?? [];
    const entries = (some) => some.map((key) => h("li", described(key, named(plan, name, key))));
    const list = h("ul", entries(keys.slice(0, FIRST_ENTRIES)));
    const rest = button("Show all", () => fill(list, entries(keys)) && rest.remove(), "button.more");
    const head = h("h3", title, h("span.note", number(keys.length)));
    return keys.length > 0 && h(`div.${name}`, head, list, keys.length > FIRST_ENTRIES && rest);
  });
}

// `items` goes by key alone, and another project may have the same key with the same value.
function named(plan, group, key) {
  return group === "forgotten" && key === plan.item?.id ? plan.item : plan.items[key];
}

function described(key, item) {
  const isHistory = ["message", "event"].includes(item.kind);
  const about = h("p.meta", kind(item.kind), !isHistory && h("code", key), h("span", project(item.project)));
  return [h("p.text", item.text), about];
}
