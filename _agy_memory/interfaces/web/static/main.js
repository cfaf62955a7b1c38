// Starts the page.

import { agent } from "./agent.js";
import { enter } from "./api.js";
import { conversation, turn } from "./conversation.js";
import { conversations } from "./conversations.js";
import { warnOfDrafts } from "./drafts.js";
import { toast } from "./feedback.js";
import { graph } from "./graph.js";
import { home } from "./home.js";
import { insights } from "./insights.js";
import { item } from "./item.js";
import { onKey } from "./keyboard.js";
import { projects } from "./projects.js";
import { review } from "./review.js";
import { countWaiting, start } from "./router.js";
import { search } from "./search.js";
import { share } from "./share.js";
import { status } from "./status.js";
import { timeline } from "./timeline.js";

const report = (error) => toast(error.message, { failed: true });

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason);
});
addEventListener("keydown", onKey);
addEventListener("beforeunload", warnOfDrafts);

await enter().catch(report);
const tabs = { home, search, conversations, insights, agent, review, graph, timeline, projects, status };
await start({ ...tabs, item, conversation, turn, share });
countWaiting().catch(report);
