// What was typed and not yet saved. It lasts as long as the tab, so the browser keeps no copy beyond that.

const STORED = "agy-memory drafts";
const drafts = new Map(JSON.parse(sessionStorage.getItem(STORED)));
const nameOf = (sort, { project, id }) => JSON.stringify([sort, project, id]);

export const draftOf = (sort, item) => drafts.get(nameOf(sort, item));
export const hasDraft = (item) => ["edit", "lesson"].some((sort) => drafts.has(nameOf(sort, item)));

// An empty value drops the draft.
export function keepDraft(sort, item, value) {
  if (value) drafts.set(nameOf(sort, item), value);
  else drafts.delete(nameOf(sort, item));
  store();
}

// Lets the drafts follow their items. `projectOf(item)` gives an item's project from now on, or null if it is gone.
export function moveDrafts(projectOf) {
  for (const [name, value] of [...drafts]) {
    const [sort, project, id] = JSON.parse(name);
    const moved = projectOf({ project, id });
    drafts.delete(name);
    if (moved !== null) drafts.set(nameOf(sort, { project: moved, id }), value);
  }
  store();
}

export function warnOfDrafts(event) {
  if (drafts.size) event.preventDefault();
}

function store() {
  try {
    sessionStorage.setItem(STORED, JSON.stringify([...drafts]));
  } catch {
    sessionStorage.removeItem(STORED); // too long to outlast a reload, before which the browser still asks
  }
}
