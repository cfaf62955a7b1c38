// Numbers, times and the engine's terms, in words for a person.

const SPANS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3_600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");
const SOURCES = {
  "": "stated directly",
  conversation: "noted from your words",
  transcript: "noted from an imported conversation",
  model: "inferred by a model",
  link: "named by a link",
  log: "from a log",
  note: "from a note",
};

export const OUTCOMES = { success: "It worked", partial: "Partly", failure: "It failed" };

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const source = (name = "") => (Object.hasOwn(SOURCES, name) ? SOURCES[name] : name);
export const project = (name) => name || "global";
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "full" });
export const hour = (time) => new Date(time).toLocaleTimeString("en-GB", { timeStyle: "short" });
export const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export function moment(time) {
  const parts = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" };
  return new Date(time).toLocaleString("en-GB", { ...parts, timeZoneName: "short" });
}

// As a datetime-local input takes it.
export function forInput(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function pauseScope({ project, session }) {
  if (session) return `in the conversation ${session}`;
  return project === "*" ? "everywhere" : `in ${project || "no project"}`;
}

export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, span] = Object.entries(SPANS).find(([, span]) => Math.abs(seconds) >= span) ?? [];
  return unit ? relative.format(Math.trunc(seconds / span), unit) : "just now";
}

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 3);
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}
