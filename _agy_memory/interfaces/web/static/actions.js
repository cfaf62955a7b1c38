// The controls that change an item, for its own page and for the review list.

import { call } from "./api.js";
import { h } from "./dom.js";
import { ask } from "./feedback.js";
import * as format from "./format.js";
import { difference } from "./history.js";
import { button, keyOf, time } from "./parts.js";
import { change } from "./router.js";

const OUTCOMES = { success: "It worked", partial: "Partly", failure: "It failed" };

export const update = (item, fields, message) => change("update", { ...keyOf(item), fields }, message);

export function confirmButton(item) {
  return button("Confirm", () => update(item, { confirm: true }, "Confirmed. It now counts as your word."));
}

// Turns down what was proposed for an item, or keeps it beside the `other`.
export function keepButton(label, item, other) {
  return button(label, () => change("dismiss", { ...keyOf(item), other: other?.id }, "Kept."));
}

export function pinButton(item) {
  const message = item.pinned ? "Unpinned." : "Pinned. It now leads every prompt.";
  return button(item.pinned ? "Unpin" : "Pin", () => update(item, { pinned: !item.pinned }, message));
}

export function forgetButton(item, next) {
  async function forget() {
    const { total, texts } = await call("stating", keyOf(item));
    const messages = h("input", { type: "checkbox" });
    const agreed = await ask(
      "Forget this for good?",
      "Forget",
      h("blockquote", item.text.slice(0, 300)),
      h("p", "Its earlier values and its links go too. This cannot be undone. Backups still hold it."),
      total > 0 && [
        h(
          "label.check",
          messages,
          `Also forget the ${total === 1 ? "message" : format.counted(total, "message")} that said it:`,
        ),
        h(
          "div.quotes",
          texts.map((text) => h("blockquote", text)),
        ),
      ],
    );
    if (agreed) await change("forget", { ...keyOf(item), messages: messages.checked }, "Forgotten.", next);
  }
  return button("Forget…", forget, "button.danger");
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
    placeholder: "The lesson, if there is one",
    "aria-label": "Lesson",
    autocomplete: "off",
  });
  const close = (status) =>
    change("outcome", { ...keyOf(item), status, lesson: lesson.value }, "The outcome is recorded.");
  return h(
    "div.actions",
    lesson,
    Object.entries(OUTCOMES).map(([status, label]) => button(label, () => close(status))),
  );
}
