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

// A warning of the engine's. Unlike a toast, it stays until it is dismissed.
export function notice(message) {
  const box = document.querySelector("#notices");
  if ([...box.children].some((shown) => shown.dataset.message === message)) return;
  const dismiss = h("button", { onclick: () => shown.remove() }, "Dismiss");
  const shown = h("div.warning", { "data-message": message }, h("p", withCode(message)), dismiss);
  box.append(shown);
}

// Runs a job while the page takes no input, so that a second click cannot repeat it.
export async function working(job) {
  const focused = document.activeElement;
  const slow = setTimeout(() => toast("Working on it…", { seconds: 3_600 }), 500); // forgetting rewrites the whole file
  document.body.inert = true;
  try {
    return await job();
  } finally {
    clearTimeout(slow);
    fill(document.querySelector("#toast"));
    document.body.inert = false;
    focused.focus({ preventScroll: true });
  }
}

// Resolves to whether the user agreed. The focus starts on Cancel, unless the explanation asks for it.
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
