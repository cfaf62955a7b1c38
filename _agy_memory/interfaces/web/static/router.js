// Shows the view that the address names. An address holds no stored text, because browsers keep a history.

import { call, CHANGED_MEANWHILE } from "./api.js";
import { fill } from "./dom.js";
import { toast, withCode, working } from "./feedback.js";
import { number } from "./format.js";
import { empty } from "./parts.js";

// The tabs of the views that have none of their own.
const TABS = { item: "search", conversation: "conversations", turn: "conversations", share: "home" };
const main = document.querySelector("main");
let views = {};
let visits = 0;

// For each entry of the browser's history, where the user was in it. A view keeps there what Back must bring again.
const places = new Map();
let place = {};

export function start(named) {
  views = named;
  history.scrollRestoration = "manual"; // the browser would scroll before the view is there
  addEventListener("hashchange", arrive);
  return arrive();
}

// Makes a change, says so, and shows its result: here, or at the address `next`. `done` gets the reply before that.
export async function change(name, values, message, { next, done } = {}) {
  const focused = [...main.querySelectorAll("button")].indexOf(document.activeElement);
  try {
    await working(async () => {
      const reply = await callAsSeen(name, values);
      done?.(reply);
      await (next ? location.replace(next) : draw());
    });
  } finally {
    const buttons = main.querySelectorAll("button");
    (buttons[Math.min(focused, buttons.length - 1)] ?? main).focus({ preventScroll: true });
  }
  toast(message);
  await countWaiting();
}

// A call that is refused if the view is out of date. The view is then drawn anew.
export function callAsSeen(name, values) {
  return call(name, values).catch(async (error) => {
    if (error.status === CHANGED_MEANWHILE) await draw();
    throw error;
  });
}

export async function countWaiting() {
  const waiting = await call("waiting");
  fill(document.querySelector("#waiting"), waiting > 999 ? "999+" : number(waiting)).hidden = !waiting;
}

async function arrive() {
  if (location.hash.startsWith("#token=")) return location.reload(); // a new run's address, opened in this tab
  const links = () => [...main.querySelectorAll("a")];
  if (main.ariaBusy !== "true")
    Object.assign(place, { scroll: scrollY, link: links().indexOf(document.activeElement) });
  if (!history.state) history.replaceState(Math.random(), "");
  places.set(history.state, (place = places.get(history.state) ?? {}));
  if (!(await draw())) return;
  scrollTo(0, place.scroll ?? 0);
  if (place.scroll === undefined) main.querySelector(".meant")?.scrollIntoView();
  (links()[place.link] ?? main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

// Resolves to false if the user has moved on meanwhile.
export async function draw() {
  const visit = ++visits;
  const [, given, n] = location.hash.split("/");
  const name = Object.hasOwn(views, given) ? given : "home";
  const tab = `#/${TABS[name] ?? name}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  main.ariaBusy = true;
  const failure = (error) => empty("This cannot be shown", withCode(error.message));
  const content = await views[name](place, Number(n)).catch(failure);
  if (visit !== visits) return false;
  fill(main, content).ariaBusy = false;
  return true;
}
