// One conversation: its handover, then each turn with what the agent was given and what it did.

import { ratingButtons } from "./actions.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { withCode } from "./feedback.js";
import { forgetAllButton, forgetButton } from "./forgetting.js";
import * as format from "./format.js";
import { button, card, cards, endedTag, paged, section, terms } from "./parts.js";

const MOST_CHARACTERS = 20_000; // the message's own page has the rest
const FEW_MEMORIES = 4; // more are folded away at first

// The conversation of an item, at that item's turn.
export async function turn(place, n) {
  if (!place.session) {
    const { session, position } = await call("item", { n }); // only once, as it may be forgotten from here
    Object.assign(place, { session, meant: n, shown: position });
  }
  return conversation(place);
}

export async function conversation(place, n) {
  place.session ??= await call("session_of", { n });
  place.unfolded ??= {};
  const load = (offset) => call("conversation", { session: place.session, offset });
  const page = await load(0);
  const { about, handover, learned } = page;
  const facts = [about.agent, format.moment(about.at), format.counted(about.messages, "message")];
  const named = ["It is a conversation in ", h("strong", format.project(about.project)), ` of ${facts[1]}.`];
  const told = Object.entries(handover).map(([label, text]) => [label, withCode(text)]);
  const turns = (all) => all.map((each, at) => drawTurn(each, at, place));
  return [
    h("p.trail", h("a", { href: "#/conversations" }, "Conversations")),
    h("h1.text", about.title || about.opening || about.session),
    h(
      "p.meta",
      h("span.tag", format.project(about.project)),
      facts.map((fact) => fact && h("span", fact)),
    ),
    about.summary && h("p.summary", about.summary),
    told.length > 0 && section("Handover", "what the next one is told", h("div.panel.handover", terms(told))),
    learned.length > 0 && section("Learned here", "", cards(learned)),
    section("Turns", "", await paged(place, page, load, turns, ".turn")),
    h("section.actions", forgetAllButton({ session: about.session }, named, "#/conversations")),
  ];
}

function drawTurn({ prompt, reply, given, steps, unlisted_steps: unlisted }, at, { unfolded, meant }) {
  // What is open stays so when the view is drawn anew.
  function fold(name, title, isOpen, ...content) {
    const key = `${name} ${at}`;
    const ontoggle = (event) => (unfolded[key] = event.target.open);
    return h(`details.${name}`, { open: unfolded[key] ?? isOpen, ontoggle }, h("summary", title), content);
  }
  const failed = steps.filter((each) => each.failed);
  const total = steps.length + unlisted;
  const memories = `Given to the agent: ${given.length === 1 ? "1 memory" : `${given.length} memories`}`;
  const rest = unlisted > 0 && h("p.note", `And ${format.counted(unlisted, "more step")}, none of which failed.`);
  return h(
    [prompt, reply, ...steps].some((each) => each && each.n === meant) ? "article.turn.list.meant" : "article.turn.list",
    { tabIndex: -1 },
    prompt && said(prompt, "div.said.prompt"),
    given.length > 0 && fold("handed", memories, given.length <= FEW_MEMORIES, h("div.list", given.map(memory))),
    failed.length > 0 && h("ul.failures", failed.map(step)),
    total > failed.length && fold("steps", format.counted(total, "step"), false, h("ul", steps.map(step)), rest),
    reply && said(reply, "div.said"),
  );
}

function said(message, selector) {
  const { n, at, speaker, text, is_whole: isWhole } = message;
  const href = `#/item/${n}`;
  const body = h("p.words", { tabIndex: -1 }, text, !isWhole && [" ", button("Show all", unfold)]);
  async function unfold() {
    const { text: all } = await call("item", { n });
    const rest = all.length > MOST_CHARACTERS && ["… ", h("a", { href }, "Read on")];
    fill(body, all.slice(0, MOST_CHARACTERS), rest).focus({ preventScroll: true });
  }
  return h(selector, h("p.meta", h("strong", speaker), h("a", { href }, format.moment(at)), endedTag(message)), body);
}

function memory(item) {
  const rank = item.utility !== 0 && h("p.note", `Ratings have moved it ${item.utility > 0 ? "up" : "down"}.`);
  const change = item.now && h("p.note", h("span.tag.bad", "changed since"), ` Now: ${item.now}`);
  return h("div.beside", card(item, [change, rank]), h("div.actions", ratingButtons(item), forgetButton(item)));
}

function step({ n, text, failed, error, resolution, repeats }) {
  const mark = failed && (resolution ? h("span.tag", "fixed") : h("span.tag.bad", "failed"));
  return h(
    "li.step",
    h("p", mark, h("a", { href: `#/item/${n}` }, h("code", text)), repeats > 1 && h("span.note", ` ${repeats} times`)),
    error && h("p.error", error),
    resolution && h("p.note", "Fixed by: ", withCode(resolution)),
  );
}
