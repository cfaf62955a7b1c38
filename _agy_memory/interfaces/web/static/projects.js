// The projects, to rename, merge or forget, and the pauses of the recording.

import { call } from "./api.js";
import { startWith } from "./conversations.js";
import { h } from "./dom.js";
import { moveDrafts } from "./drafts.js";
import { ask, working } from "./feedback.js";
import { forgetAllButton } from "./forgetting.js";
import * as format from "./format.js";
import { button, choice, field, heading, section, time } from "./parts.js";
import { change } from "./router.js";

const SPANS = [
  [null, "until I resume"],
  ["30m", "30 minutes"],
  ["2h", "2 hours"],
  ["1d", "a day"],
  ["7d", "a week"],
];

export async function projects(place) {
  const { here, projects: all, paused } = await call("projects");
  const names = [...new Set([here, ...all.map((each) => each.project)])].filter(Boolean);
  const rows = all.map((each) => row(each, all, here, paused));
  const none = h("p.note", "None yet. What an agent records in a folder belongs to that folder’s project.");
  return [
    heading("Projects", "An agent sees the memories of the project that it works in, and the global ones."),
    section(
      "Recording",
      paused.length ? format.counted(paused.length, "pause") : "on",
      h("div.list", paused.map(pause), pauseForm(place, names, all)),
    ),
    section("Projects", format.number(all.length), all.length ? h("div.list.projects", rows) : none),
  ];
}

function pause({ project, session, since, until }) {
  const resume = () => change("resume", { project, session }, "That pause is over.");
  return h(
    "div.beside.pause",
    h(
      "div.card",
      h("p.text", `Paused ${format.pauseScope({ project, session })}`),
      h("p.meta", h("span", `since ${format.moment(since)}`), until && h("span", `until ${format.moment(until)}`)),
    ),
    h("div.actions", button("Resume", resume)),
  );
}

function pauseForm(place, names, all) {
  const renamed = (name) => all.find((each) => each.former_names.includes(name))?.project;
  const asked = (place.pause ??= { project: "*", span: null });
  if (!names.includes(asked.project)) asked.project = renamed(asked.project) ?? asked.project;
  const scopes = [["*", "everywhere"], ...names.map((name) => [name, name])];
  return h(
    "div.actions.row",
    field("Where", choice("Where", asked, "project", scopes)),
    field("How long", choice("How long", asked, "span", SPANS)),
    button("Pause recording", () => change("pause", asked, "Paused. What is stored is still recalled.")),
  );
}

function row({ project, items, bytes, last_used: at, former_names: former, is_gone: isGone }, all, here, paused) {
  const isPaused = paused.some((each) => [project, "*"].includes(each.project));
  const tags = [project === here && "here", isPaused && "paused", isGone && "folder is gone"];
  const facts = [format.counted(items, "item"), format.bytes(bytes), former.length > 0 && `was ${former.join(", ")}`];
  const named = ["All of ", h("strong", project), " goes. Global memories and other projects stay."];
  return h(
    "div.beside",
    h(
      "a.card",
      { href: "#/conversations", onclick: () => startWith(project) },
      h("p.text", h("strong", project)),
      h(
        "p.meta",
        facts.map((fact) => fact && h("span", fact)),
        tags.map((tag) => tag && h("span.tag", tag)),
        time(at),
      ),
    ),
    h("div.actions", mergeButton(project, all), forgetAllButton({ project }, named)),
  );
}

function mergeButton(project, all) {
  const others = all.filter((each) => each.project !== project);
  const input = h("input", { "aria-label": "New name", autofocus: true, autocomplete: "off" });
  input.setAttribute("list", "others");
  async function merge() {
    const offered = h(
      "datalist",
      { id: "others" },
      others.map((each) => h("option", { value: each.project })),
    );
    const lead = h("p", "Give ", h("strong", project), " a new name, or the name or folder of another project.");
    const note = h("p.note", "Its old name still leads there. You are asked again before a merge.");
    if (!(await ask("Rename or merge", "Apply", lead, input, offered, note))) return;
    // Only the server can tell which project a folder or a former name leads to.
    const asked = { project, into: input.value };
    const plan = await working(() => call("merge", { ...asked, dry_run: true }));
    if (plan.merges && !(await agreesToMerge(asked, plan))) return;
    const done = ({ name }) => moveDrafts((item) => (item.project === project ? name : item.project));
    await change("merge", asked, plan.merges ? "Merged." : "Renamed.", { done });
  }
  return button("Rename or merge…", merge);
}

// Also settles, in `asked`, what becomes of a pause.
async function agreesToMerge(asked, { name, paused }) {
  const warning = `This merges it into ${name}, which cannot be undone. Of two values under one key, one becomes history.`;
  const box = h("input", { type: "checkbox", checked: true });
  const question = paused.length > 0 && [
    h("p", `Recording is paused in ${paused.join(" and ")}.`),
    h("label.check", box, "Pause the merged project. Otherwise all of it is recorded."),
  ];
  const agreed = await ask(`Merge ${asked.project}?`, "Merge", h("p.warning", warning), question);
  if (question) asked.is_paused = box.checked;
  return agreed;
}
