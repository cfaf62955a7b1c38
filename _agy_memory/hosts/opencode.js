// agy-memory for OpenCode. `agy-memory setup opencode` writes this file, and with --remove takes it away.
import { spawn } from "node:child_process";

const WIRING = {/* setup fills this in */};
const TIMEOUT = 10_000; // milliseconds

function run(event, payload, model) {
  return new Promise((resolve) => {
    const env = { ...process.env, AGY_MEMORY_OPENCODE_MODEL: model ? `${model.providerID}/${model.modelID}` : "" };
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT, env };
    const hook = spawn("/bin/sh", ["-c", WIRING.hooks[event]], options);
    const printed = [];
    hook.stdout.on("data", (chunk) => printed.push(chunk));
    hook.on("error", () => resolve({}));
    hook.on("close", (code) => resolve(code === 0 ? JSON.parse(Buffer.concat(printed).toString() || "{}") : {}));
    hook.stdin.on("error", () => resolve({}));
    hook.stdin.end(JSON.stringify(payload));
  });
}

export const AgyMemory = async ({ directory, client }) => {
  const parents = new Map(); // of the subagents' sessions
  const replies = new Map(); // of the turns under way
  const models = new Map(); // with which each conversation is held
  const running = new Set();

  async function ask(event, session, fields) {
    const parent = parents.get(session);
    const payload = { session_id: parent ?? session, agent_id: parent && session, cwd: directory, ...fields };
    const call = run(event, payload, models.get(session));
    running.add(call);
    const { context, notice } = await call.finally(() => running.delete(call));
    if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(console.error);
    return context;
  }

  return {
    async config(settings) {
      settings.mcp = { "agy-memory": WIRING.server, ...settings.mcp };
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      replies.set(sessionID, []);
      if (!parents.has(sessionID)) models.set(sessionID, message?.model);
      const text = await ask("chat.message", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      const { id, messageID } = typed.at(-1);
      if (text) parts.push({ id: `${id}m`, sessionID, messageID, type: "text", text, synthetic: true });
    },
    async "tool.execute.after"({ sessionID, tool, callID, args }, result) {
      if (!WIRING.tools.includes(tool)) return;
      const ending = { output: result.output, exit_code: result.metadata?.exit };
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, ...ending };
      const text = await ask("tool.execute.after", sessionID, call);
      if (text) result.output += `\n\n${text}`;
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      replies.get(sessionID)?.push(text);
    },
    async event({ event: { type, properties } }) {
      const { sessionID, info } = properties ?? {};
      if (type === "session.created" && info.parentID) parents.set(info.id, parents.get(info.parentID) ?? info.parentID);
      if (type === "session.compacted") await ask(type, sessionID, {});
      if (type === "session.idle" && replies.has(sessionID)) {
        const reply = replies.get(sessionID).join("\n\n");
        replies.delete(sessionID);
        await ask(type, sessionID, { last_assistant_message: reply });
      }
    },
    async dispose() {
      await Promise.allSettled(running); // `opencode run` ends right after its last turn
      await Promise.allSettled([...models.keys()].map((session) => ask("dispose", session, {})));
    },
  };
};
