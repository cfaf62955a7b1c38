// What the digest has cost and what waits for it, with a button that starts it for past conversations.

import { call } from "./api.js";
import { bar } from "./charts.js";
import { fill, h } from "./dom.js";
import { ask, toast, withCode, working } from "./feedback.js";
import { bytes, counted, number } from "./format.js";
import { button, choice, terms } from "./parts.js";
import { draw } from "./router.js";

const PAUSE = 500; // milliseconds between two looks at a run
const LIMITS = [5, 20, 100].map((limit) => [limit, `the last ${limit}`]);
const asked = { limit: 20 };

export async function digestPanel(project) {
  const panel = h("div.panel.digest");
  function show(now) {
    fill(panel, terms(Object.entries(figures(now))), now.run.is_running ? progress(now.run) : controls(project, follow));
    if (now.run.is_running) setTimeout(() => panel.isConnected && follow(), PAUSE);
    return panel;
  }
  async function follow() {
    const now = await call("digest_figures");
    if (now.run.is_running) return show(now);
    const failure = now.run.error || now.last_error;
    await (document.querySelector("form.editor, dialog") ? show(now) : draw());
    toast(failure || `The digest made ${counted(now.run.changes, "change")}.`, { failed: Boolean(failure) });
  }
  return show(await call("digest_figures"));
}

function figures(now) {
  const cost = (calls, size) => `${counted(calls, "call")}, ${bytes(size)} sent`;
  const held = now.paused > 0 && `, of which ${number(now.paused)} until recording resumes`;
  return {
    today: cost(now.calls_today, now.bytes_today),
    "in all": cost(now.calls, now.bytes),
    waiting: now.conversations ? [counted(now.conversations, "conversation"), held] : "nothing",
    "set aside": now.set_aside > 0 && counted(now.set_aside, "turn"),
    "last failure": now.last_error && withCode(now.last_error),
  };
}

function progress({ calls, of }) {
  return h("div.progress", { role: "status" }, bar(calls / of), h("p.note", `${number(calls)} of ${counted(of, "call")}`));
}

function controls(project, follow) {
  async function start() {
    const plan = await working(() => call("digest_plan", { project, ...asked }));
    if (!plan.calls) return toast("There is nothing that can be digested now.");
    const cost = `${counted(plan.conversations, "conversation")}, in ${counted(plan.calls, "call")} with ${bytes(plan.bytes)}`;
    const explanation = h("p", `This sends ${cost}, to the model that you set up. That includes all that waits.`);
    if (!(await ask("Digest past conversations?", "Start", explanation))) return;
    await call("start_digest", { project, ...asked });
    await follow();
  }
  return h("div.actions", button("Digest past conversations…", start), choice("How many", asked, "limit", LIMITS));
}
