// The project that Home, Insights and sharing are about. Its name must not stand in the address.

import { call } from "./api.js";
import * as format from "./format.js";
import { choice } from "./parts.js";
import { draw } from "./router.js";

export const chosen = {};

// Resolves to the menu of projects, once one is chosen.
export async function projectMenu() {
  const { start, projects } = await call("projects_to_show");
  if (!projects.includes(chosen.project)) chosen.project = start;
  const offered = projects.map((name) => [name, format.project(name)]);
  const redraw = () => draw().then(() => document.querySelector("main select")?.focus());
  return choice("Project", chosen, "project", offered, redraw);
}
