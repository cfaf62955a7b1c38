// Shows the view that the address names. An address holds no stored text, because browsers keep a history.

import { call } from "./api.js";
import { fill } from "./dom.js";
import { toast, withCode } from "./feedback.js";
import { number } from "./format.js";
import { empty } from "./parts.js";

const main = document.querySelector("main");
let views = {};
let visits = 0;

export function start(named) {
  views = named;
  addEventListener("hashchange", arrive);
  return arrive();
}

// Makes a change, says so, and shows its result: here, or at the address `next`.
export async function change(name, values, message, next) {
  document.body.inert = true; // a second click must not repeat it
  const focused = [...main.querySelectorAll("button")].indexOf(document.activeElement);
  const slow = setTimeout(() => toast("Working on it…", { seconds: 3_600 }), 500); // forgetting rewrites the whole file
  try {
    await call(name, values);
    await (next ? location.replace(next) : draw());
  } finally {
    clearTimeout(slow);
    document.body.inert = false;
    const buttons = main.querySelectorAll("button");
    (buttons[Math.min(focused, buttons.length - 1)] ?? main).focus({ preventScroll: true });
  }
  toast(message);
  await countWaiting();
}

export async function countWaiting() {
  const waiting = await call("waiting");
  fill(document.querySelector("#waiting"), waiting > 999 ? "999+" : number(waiting)).hidden = !waiting;
}

async function arrive() {
  if (location.hash.startsWith("#token=")) return location.reload(); // a new run's address, opened in this tab
  if (!(await draw())) return;
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

// Resolves to false if the user has moved on meanwhile.
async function draw() {
  const visit = ++visits;
  const [, given, n] = location.hash.split("/");
  const name = Object.hasOwn(views, given) ? given : "search";
  const tab = `#/${name === "item" ? "search" : name}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  main.ariaBusy = true;
  const content = await views[name](Number(n)).catch((error) => empty("This cannot be shown", withCode(error.message)));
  if (visit !== visits) return false;
  fill(main, content).ariaBusy = false;
  return true;
}
