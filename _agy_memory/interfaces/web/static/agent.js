// What the agent would be given for a prompt, and why.

import { call } from "./api.js";
import { bar } from "./charts.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { cards, choice, empty, field, heading, live, section, terms } from "./parts.js";

const SLIGHTEST = 0.02; // a signal that moves a score by less is not worth naming
const state = { prompt: "", folder: "" };

export async function agent() {
  const { here, budget, projects } = await call("settings");
  state.project ??= here;
  state.budget ??= budget;
  const [results, refresh] = live(preview);
  const follow = (name) => (event) => {
    state[name] = event.target.value;
    refresh();
  };
  const prompt = h("textarea.big", {
    value: state.prompt,
    rows: 2,
    placeholder: "Type a prompt as you would to your agent",
    "aria-label": "Prompt",
    autofocus: true,
    spellcheck: false,
    oninput: follow("prompt"),
  });
  const places = [...new Set(["", here, ...projects])].map((name) => [name, name || "no project"]);
  await refresh();
  return [
    heading("What would the agent see?", "Try a prompt. Nothing is stored, and nothing counts as used."),
    prompt,
    h(
      "div.filters",
      field("Working in", choice("Project", state, "project", places, refresh)),
      field("or the folder", h("input.folder", { value: state.folder, spellcheck: false, oninput: follow("folder") })),
      field("Budget in bytes", h("input", { type: "number", min: 1, value: state.budget, oninput: follow("budget") })),
    ),
    results,
  ];
}

async function preview() {
  if (!state.prompt.trim()) return empty("No prompt yet", "The agent gets the few memories that matter, or none.");
  const found = await call("preview", { ...state, budget: state.budget || null });
  const { text, size, budget, hits, near_misses: misses, out_of_reach: beyond } = found;
  const given = h("div.panel.given", bar(size / budget), h("pre", text));
  const why = found.is_trivial ? "The prompt names no subject." : "No memory here is relevant enough for this prompt.";
  const explained = (hit) => [h("p.reason", hit.why), signals(hit)];
  const named = new Set([...hits, ...misses].flatMap(telling).map(([name]) => name));
  const legend = Object.entries(found.legend).filter(([name]) => named.has(name));
  const out = (hit) => h("p.reason", hit.why);
  return [
    text
      ? section("Given to the agent", `${number(size)} of ${number(budget)} bytes`, given)
      : empty("The agent would be given nothing", why),
    hits.length > 0 && section("Why these", "", cards(hits, explained)),
    beyond.length > 0 && section("Out of reach", "these fit, but do not count here", cards(beyond, out)),
    misses.length > 0 && section("Left out", "the nearest misses", cards(misses, explained)),
    legend.length > 0 && section("Signals", "▲ raised a memory’s rank, ▼ lowered it", h("div.legend", terms(legend))),
  ];
}

// A hit's signals, the strongest first.
function telling(hit) {
  const strong = Object.entries(hit.signals).filter(([, value]) => Math.abs(value) >= SLIGHTEST);
  return strong.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one));
}

function signals(hit) {
  const mark = (value) => (value < 0 ? h("b.minus", "▼ ") : h("b", "▲ "));
  const shown = telling(hit).map(([name, value]) => h("span.signal", mark(value), name));
  return shown.length > 0 && h("p.signals", shown);
}
