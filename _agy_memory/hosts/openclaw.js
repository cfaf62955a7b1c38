// agy-memory for OpenClaw. `agy-memory setup openclaw` writes this file, and with --remove takes it away.
import { spawn } from "node:child_process";

const WIRING = {/* setup fills this in */};
const TIMEOUT = 10_000; // milliseconds
const MOST_TURNS = 100; // whose end was never reported
const OPERATORS = /^agent:[^:]+:(main$|explicit:|dashboard:|tui-|openai|openresponses)/; // keys of its own interfaces
const CLOSED = "Memory is open only in its owner's own turns. Go on without it.";

function run(event, payload) {
  return new Promise((resolve, reject) => {
    const hook = spawn("/bin/sh", ["-c", WIRING.hooks[event]], { stdio: ["pipe", "pipe", "inherit"], timeout: TIMEOUT });
    const printed = [];
    hook.stdout.on("data", (chunk) => printed.push(chunk));
    hook.on("error", reject);
    hook.on("close", (code) => resolve(code === 0 ? Buffer.concat(printed).toString() : ""));
    hook.stdin.on("error", () => resolve(""));
    hook.stdin.end(JSON.stringify(payload));
  }).then((printed) => JSON.parse(printed || "{}").context);
}

// OpenClaw says who its owner is only after the chance to inject, so this goes by the same list.
function isOwners({ trigger, inputProvenance, sessionKey, channel, senderId }, settings) {
  const isTyped = trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
  if (!isTyped || WIRING.shared.some((mark) => sessionKey?.includes(mark))) return false;
  return senderId ? (settings.commands?.ownerAllowFrom ?? []).includes(`${channel}:${senderId}`) : OPERATORS.test(sessionKey);
}

function textOf({ content }) {
  return typeof content === "string" ? content : content.flatMap((it) => (it.type === "text" ? it.text : [])).join("\n");
}

// OpenClaw may load this module several times, and give a turn's events to different copies.
const shared = (globalThis[Symbol.for("agy-memory")] ??= { turns: new Map(), folders: new Map(), last: Promise.resolve() });
const { turns, folders } = shared; // the owner's turns that are under way, and the conversations that had one

// One at a time, since OpenClaw does not wait for a tool's event before the turn's end.
function ask(event, session, fields) {
  const payload = { session_id: session, cwd: folders.get(session), ...fields };
  const call = shared.last.then(() => run(event, payload));
  shared.last = Promise.allSettled([call]);
  return call;
}

export default {
  id: "agy-memory",
  register(api) {
    api.on("before_prompt_build", async ({ prompt, currentUserMessage, messages }, ctx) => {
      if (!ctx.runId || !isOwners(ctx, api.runtime.config.current())) return;
      turns.set(ctx.runId, ctx.sessionId);
      if (turns.size > MOST_TURNS) turns.delete(turns.keys().next().value);
      folders.set(ctx.sessionId, ctx.workspaceDir);
      const fields = { prompt: currentUserMessage ?? prompt, turn: ctx.runId, source: messages.length ? "" : "clear" };
      const text = await ask("before_prompt_build", ctx.sessionId, fields);
      if (text) return { prependContext: text };
    });
    api.on("before_agent_run", ({ senderIsOwner }, { runId }) => {
      if (senderIsOwner === false) turns.delete(runId);
    });
    api.on("before_tool_call", ({ toolName }, { runId }) => {
      if (toolName.startsWith("agy-memory__") && !turns.has(runId)) return { block: true, blockReason: CLOSED };
    });
    api.on("after_tool_call", async ({ toolName, params, toolCallId, result, error }, { runId }) => {
      if (!turns.has(runId) || !WIRING.tools.includes(toolName)) return;
      const call = { tool_name: toolName, tool_use_id: toolCallId, tool_input: params, details: result?.details, error };
      await ask("after_tool_call", turns.get(runId), call);
    });
    api.on("agent_end", async ({ messages }, { runId, sessionId }) => {
      if (!turns.delete(runId)) return;
      const since = messages.slice(messages.findLastIndex((it) => it.role === "user") + 1);
      const replies = since.filter((it) => it.role === "assistant").map(textOf);
      const reply = replies.filter((it) => it && it !== WIRING.silence).join("\n\n");
      await ask("agent_end", sessionId, { turn: runId, last_assistant_message: reply });
    });
    api.on("after_compaction", async (_, { sessionId }) => {
      if (folders.has(sessionId)) await ask("after_compaction", sessionId, {});
    });
    api.on("session_end", async ({ sessionId }) => {
      if (folders.has(sessionId)) await ask("session_end", sessionId, {});
    });
  },
};
