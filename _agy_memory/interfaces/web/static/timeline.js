// Events, decisions and their outcomes, day by day.

import { call } from "./api.js";
import { h } from "./dom.js";
import { withCode } from "./feedback.js";
import * as format from "./format.js";
import { byDay, choice, empty, endedTag, heading, live, options, paged } from "./parts.js";

let state = { category: null, project: null, until: "" };

export async function timeline(place) {
  const filters = (state = place.filters ??= { ...state });
  const [results, refresh] = live(() => moments(place), place);
  const [events, decisions] = await Promise.all(["event", "decision"].map((kind) => call("choices", { kind })));
  const types = summed(events.category, decisions.kind);
  const projects = summed(events.project, decisions.project);
  const until = h("input", { type: "date", value: filters.until, max: "7000-01-01" });
  until.onchange = () => {
    filters.until = until.value;
    refresh();
  };
  await refresh();
  return [
    heading("Timeline", `What happened and what was decided, newest first. Times are in ${format.zone()}.`),
    h(
      "div.filters",
      choice("Type", filters, "category", options("All but routine steps", types), refresh),
      choice("Project", filters, "project", options("Any project", projects, "global"), refresh),
      h("label.field", h("span", "Up to"), until),
    ),
    results,
  ];
}

function summed(...counts) {
  const sums = new Map();
  for (const [value, count] of counts.flat()) sums.set(value, count + (sums.get(value) ?? 0));
  return [...sums];
}

async function moments(place) {
  const { until, ...filters } = place.filters;
  const asked = { ...filters, overview: true, until: until ? new Date(`${until}T23:59:59.999`).toISOString() : null };
  const load = (offset) => call("events", { ...asked, offset });
  const page = await load(0);
  if (page.items.length) return paged(place, page, load, (items) => byDay(items, (item) => item.at, entry));
  return empty("No events", "Agents record them as they work. So does ", h("code", "agy-memory add-event"), ".");
}

function entry(item) {
  const { n, at, type, text, project, question, resolution, lesson } = item;
  const isOutcome = item.kind === "decision" && type === "outcome";
  const note = (label, said) => said && h("p.text.note", `${label}: `, withCode(said));
  return h(
    "a.card.moment",
    { href: `#/item/${n}`, "data-type": type },
    h("time", { dateTime: at }, format.hour(at)),
    h(
      "div",
      question && h("p.text.question", question),
      h("p.text", text),
      note("Resolution", resolution),
      isOutcome && note("Lesson", lesson),
      h(
        "p.meta",
        h("span.kind.event", type.replaceAll("_", " ")),
        project && h("span", project),
        isOutcome ? outcome(item.status) : standing(item),
        endedTag(item),
      ),
    ),
  );
}

const outcome = (status) => h(status === "failure" ? "span.tag.bad" : "span.tag", format.OUTCOMES[status]);

function standing({ status, resolution }) {
  if (resolution || status === "resolved") return h("span.tag", "resolved");
  return status === "pending" && h("span.tag", "pending");
}
