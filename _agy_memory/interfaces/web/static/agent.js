// What the agent would be given for a prompt, and why.

import { call } from "./api.js";
import { bar } from "./charts.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { card, choice, empty, field, heading, live, section } from "./parts.js";

const state = { prompt: "" };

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
      field("Budget in bytes", h("input", { type: "number", min: 1, value: state.budget, oninput: follow("budget") })),
    ),
    results,
  ];
}

async function preview() {
  if (!state.prompt.trim()) return empty("No prompt yet", "The agent gets the few memories that matter, or none.");
  const {
    text,
    size,
    budget,
    hits,
    near_misses: misses,
  } = await call("preview", { ...state, budget: state.budget || null });
  const best = Math.max(...[...hits, ...misses].map((hit) => hit.score));
  const list = (some) =>
    h(
      "div.list",
      some.map((hit) => card(hit, breakdown(hit, best))),
    );
  const given = h("div.panel.given", bar(size / budget), h("pre", text));
  return [
    text
      ? section("Given to the agent", `${number(size)} of ${number(budget)} bytes`, given)
      : empty("The agent would be given nothing", "No memory is relevant enough for this prompt."),
    hits.length > 0 && section("Why these", "each score by signal", list(hits)),
    misses.length > 0 && section("Left out", "the nearest misses", list(misses)),
  ];
}

function breakdown({ score, signals, left_out: reason }, best) {
  if (!Object.keys(signals).length) return h("p.score", "Leads every prompt");
  const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
  const shown = Object.entries(signals).filter(([, value]) => Math.abs(value) >= 0.005);
  return h(
    "p.score",
    bar(score / best),
    h("strong", score.toFixed(2)),
    shown.map(([name, value]) => h("span.signal", name, " ", h(value < 0 ? "b.minus" : "b", signed(value)))),
    reason && h("span.reason", reason),
  );
}
