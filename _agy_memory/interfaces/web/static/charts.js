// Plain charts. Each also says its figures in words.

import { h } from "./dom.js";
import { number } from "./format.js";

const extent = (share) => `${100 * Math.min(Math.max(share || 0, 0), 1)}%`;

export const bar = (share) => h("span.bar", { "aria-hidden": true }, h("span", { style: { width: extent(share) } }));

// One labelled bar for each pair of a label and a value.
export function bars(pairs, say = number) {
  const most = Math.max(...pairs.map(([, value]) => value));
  return h(
    "div.bars",
    pairs.map(([label, value]) => [h("span", label), bar(value / most), h("b", say(value))]),
  );
}

// Upright bars for a series in time, with its first and last label below.
export function columns(pairs, say = number) {
  const most = Math.max(...pairs.map(([, value]) => value));
  const words = pairs.map(([label, value]) => `${label}: ${say(value)}`);
  const drawn = pairs.map(([, value], at) =>
    h("span", { title: words[at] }, h("span", { style: { height: extent(value / most) } })),
  );
  return [
    h("div.columns", { role: "img", "aria-label": words.join(", ") }, drawn),
    h("p.axis", h("span", pairs[0][0]), h("span", `highest: ${say(most)}`), h("span", pairs.at(-1)[0])),
  ];
}
