// What waits for the user's judgement.

import { confirmButton, keepButton, outcomeForm, proposals, putBackButton } from "./actions.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { forgetButton } from "./forgetting.js";
import * as format from "./format.js";
import { card, empty, heading, section } from "./parts.js";

// By reason: a title, what draws a case, and any explanation.
const LISTS = {
  proposal: ["Proposed changes", (item) => [card(item), proposals(item)]],
  conflict: ["Possible conflicts", pair],
  duplicate: ["Possible duplicates", pair],
  withdrawn: ["Withdrawn", withdrawn, "You asked in a conversation to forget these. No agent is given them."],
  doubted: ["Unconfirmed rules", extracted, "You did not state these yourself, so they lead no prompt until you confirm them."],
  pending: ["Pending decisions", pending],
  extracted: ["Newly extracted", extracted],
};

export async function review() {
  const waiting = await call("review");
  const sections = Object.entries(LISTS).map(([reason, [title, draw, explanation]]) => {
    const { cases, total } = waiting[reason];
    const note = total > cases.length ? `${cases.length} of ${format.number(total)}` : format.number(total);
    return (
      total > 0 &&
      section(
        title,
        note,
        explanation && h("p.note.explanation", explanation),
        h(
          `div.list.${reason}s`,
          cases.map((items) => h("div.case", draw(...items))),
        ),
      )
    );
  });
  const nothing = empty("Nothing to review", "New extractions, possible conflicts and open decisions appear here.");
  return [
    heading("Review", "What you confirm counts as your own word, which no model overwrites."),
    sections.some(Boolean) ? sections : nothing,
  ];
}

function pair(one, other) {
  const row = (item) => h("div.beside", card(item), h("div.actions", forgetButton(item)));
  return [row(one), row(other), h("div.actions", keepButton("Keep both", one, other))];
}

function withdrawn(item) {
  return h("div.beside", card(item), h("div.actions", putBackButton(item), forgetButton(item)));
}

function pending(item) {
  return [h("div.beside", card(item), h("div.actions", forgetButton(item))), outcomeForm(item)];
}

function extracted(item) {
  const origin = h("blockquote", [format.source(item.source), item.origin?.text].filter(Boolean).join(": "));
  return h("div.beside", card(item, origin), h("div.actions", confirmButton(item), forgetButton(item)));
}
