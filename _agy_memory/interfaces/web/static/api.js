// Calls to the server, with the token of this run.

import { notice } from "./feedback.js";

export const CHANGED_MEANWHILE = 412; // the status of a change that would have overwritten a newer one
const STORED = "agy-memory token";

// Takes the token out of the address bar, and keeps it for reloads and further tabs.
export async function enter() {
  const offered = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (!offered) return;
  history.replaceState(null, "", "#/home");
  localStorage.setItem(STORED, (await call("enter", {}, offered)).token);
}

export async function call(name, values = {}, token = localStorage.getItem(STORED)) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(values) };
  const reply = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error("The server has stopped. Run `agy-memory ui` again, and open the address that it prints.");
  });
  const result = await reply.json();
  JSON.parse(reply.headers.get("Notices"))?.forEach(notice);
  if (!reply.ok) throw Object.assign(new Error(result.error), { status: reply.status });
  return result;
}
