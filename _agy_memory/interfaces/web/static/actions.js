// The controls that change an item, for its own page and for the lists.

import { h } from "./dom.js";
import { draftOf, keepDraft } from "./drafts.js";
import * as format from "./format.js";
import { difference } from "./history.js";
import { asSeen, button, keyOf, time } from "./parts.js";
import { change } from "./router.js";

export const update = (item, fields, message, done) => change("update", { ...asSeen(item), fields }, message, { done });

export function confirmButton(item) {
  const message = `Confirmed. It now counts as your word.${stillEnded(item)}`;
  return button("Confirm", () => update(item, { confirm: true }, message));
}

// Turns down what was proposed for an item, or keeps it beside the `other`.
export function keepButton(label, item, other) {
  return button(label, () => change("dismiss", { ...asSeen(item), other: other?.id }, "Kept."));
}

export function pinButton(item) {
  const message = item.pinned ? "Unpinned." : "Pinned. It now leads every prompt.";
  const pin = () => change("update", { ...keyOf(item), fields: { pinned: !item.pinned } }, message);
  return button(item.pinned ? "Unpin" : "Pin", pin);
}

export function putBackButton(item) {
  const isAlsoExpired = item.ended !== "expired" && item.expires && new Date(item.expires) < Date.now();
  const message = isAlsoExpired ? "It has expired meanwhile. Put it back again to lift that." : "It is back in recall.";
  return button("Put back", () => update(item, { expires: "never" }, message));
}

export function rateDownButton(item) {
  return button("Did not help", () => update(item, { unhelpful: true }, "Noted. It will rank lower."));
}

// What to add to the message of a change that does not bring an item back.
export const stillEnded = (item) => (item.ended ? ` It stays ${item.ended}, and no agent is given it.` : "");

// For a memory that the agent was given. Only knowledge is ranked by ratings, so history is held back instead.
export function ratingButtons(item) {
  if (item.ended) return putBackButton(item);
  if (item.layer === "history")
    return button("Stop giving it", () =>
      change("withhold", keyOf(item), "It stays stored, and no agent is given it."),
    );
  return [
    button("Helped", () => update(item, { helpful: true }, "Noted. It will rank higher.")),
    rateDownButton(item),
  ];
}

// The values that were proposed in place of an item's own, to take or to turn down.
export function proposals(item) {
  const proposal = ({ text, diff, source, at }) =>
    h(
      "div.proposal",
      h("p.meta", h("span", `Proposed: ${format.source(source)}`), time(at)),
      difference(diff),
      h(
        "div.actions",
        button("Use the proposal", () => update(item, { text }, "Replaced. The old value is in its history.")),
        keepButton("Keep as it is", item),
      ),
    );
  return item.proposals.map(proposal);
}

export function outcomeForm(item) {
  const lesson = h("input", {
    value: draftOf("lesson", item) ?? "",
    oninput: () => keepDraft("lesson", item, lesson.value),
    placeholder: item.lesson ? "A new lesson. Another outcome ends the old one." : "The lesson, if there is one",
    "aria-label": "Lesson",
    autocomplete: "off",
  });
  const done = () => keepDraft("lesson", item, null);
  const close = (status) =>
    change("outcome", { ...asSeen(item), status, lesson: lesson.value }, "The outcome is recorded.", { done });
  return h(
    "div.actions",
    lesson,
    Object.entries(format.OUTCOMES).map(([status, label]) => button(label, () => close(status))),
  );
}
