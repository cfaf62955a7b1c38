// Tells what came of an action, and asks before one that cannot be undone.

import { fill, h } from "./dom.js";

let timer;

// Messages mark commands with backticks.
export const withCode = (message) => message.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export function toast(message, { failed = false, seconds = failed ? 10 : 3.5 } = {}) {
  const box = fill(document.querySelector("#toast"), h(failed ? "p.failed" : "p", withCode(message)));
  clearTimeout(timer);
  timer = setTimeout(() => fill(box), seconds * 1000);
}

// Resolves to whether the user agreed. Enter and Escape both cancel.
export function ask(question, verb, ...explanation) {
  const dialog = h("dialog", { "aria-label": question }, h("h2", question), explanation);
  const button = (selector, label, answer) =>
    h(selector, { autofocus: !answer, onclick: () => dialog.close(answer) }, label);
  dialog.append(h("div.actions", button("button", "Cancel", ""), button("button.danger.primary", verb, "yes")));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
