// `status`, as a few figures and charts.

import { call } from "./api.js";
import { bars, columns } from "./charts.js";
import { h } from "./dom.js";
import { ago, bytes, counted, number, pauseScope, percent } from "./format.js";
import { heading, terms } from "./parts.js";

const MONTHS = 12;

export async function status() {
  const now = await call("status");
  const figure = (value, label) => h("div.panel", h("b", value), h("span.note", label));
  const chart = (title, ...content) => h("section.panel", h("h2", title), content);
  return [
    heading("Status", h("code", now.path)),
    h(
      "div.figures",
      figure(number(now.items), "items"),
      figure(number(now.links), `links, ${now.mean_fan} per linked item`),
      figure(bytes(now.bytes), "on disk"),
      figure(now.recall_ms ? `${now.recall_ms.median.toFixed(1)} ms` : "–", "median recall"),
    ),
    h(
      "div.charts",
      chart("By kind", bars(Object.entries(now.kinds))),
      chart("Added by month", columns(lastMonths(now.growth))),
      chart(
        "Activation",
        bars([
          ["active", now.active],
          ["dormant", now.dormant],
        ]),
        h("p.note", DORMANT),
      ),
      chart("Upkeep", terms(Object.entries(upkeep(now)))),
    ),
  ];
}

const DORMANT = "An item turns dormant after months without use. A direct question still finds it.";

// With the months in which nothing was added, which `status` leaves out.
function lastMonths(growth) {
  const added = new Map(growth.map((entry) => [entry.month, entry.added]));
  const today = new Date();
  return Array.from({ length: MONTHS }, (_, at) => {
    const month = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + at + 1 - MONTHS));
    const label = month.toLocaleDateString("en", { month: "short", year: "numeric", timeZone: "UTC" });
    return [label, added.get(month.toISOString().slice(0, 7)) ?? 0];
  });
}

function upkeep({ last_optimize: run, backups, queue, spooled, cache, vectors, paused, to_review: waiting }) {
  const failed = run?.failed.length ? `; failed: ${run.failed.join(", ")}` : "";
  return {
    recording: h("a", { href: "#/projects" }, paused.length ? `paused ${paused.map(pauseScope).join(", ")}` : "on"),
    "to review": h("a", { href: "#/review" }, number(waiting)),
    "last optimize": run ? ago(run.at) + failed : "never",
    backups: backups.count ? `${backups.count}, the newest ${ago(backups.newest)}` : "none",
    "model queue": `${number(queue.waiting)} waiting, ${number(queue.set_aside)} set aside`,
    "last model error": queue.last_error,
    spooled: spooled > 0 && counted(spooled, "turn"),
    "reply cache": cache?.hits + cache?.misses > 0 ? `${percent(cache.hit_rate)} hits` : "unused",
    vectors: vectors ? `${number(vectors.embedded)} of ${number(vectors.items)} items, ${vectors.model}` : "off",
  };
}
