"""All that differs between the hosts. It loads before every prompt, so it holds little but data."""

from __future__ import annotations

import os

from ..item import Record

START, PROMPT, TURN_END, TOOL, COMPACTION = "start", "prompt", "turn end", "tool", "compaction"
SUBAGENT = "subagent"
# By the hosts' names for their events, what a hook does.
ACTIONS = {
    "SessionStart": START,
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "PreInvocation"), PROMPT),
    **dict.fromkeys(("Stop", "AfterAgent"), TURN_END),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool"), TOOL),
    "PreCompact": COMPACTION,
    "SubagentStart": SUBAGENT,
}


class Host:
    """The defaults are what most hosts share. Paths start from `folder`."""

    name: str
    title: str

    # Where its files are
    default_folder: str
    folder_variable = ""  # moves the folder
    below_variable = ""  # what the host adds to that variable's value
    signs: tuple[str, ...] = ("",)  # if one of these exists, the host is installed
    mcp_file: str
    moved_mcp_file = ""  # its name when the variable is set, if that differs
    former_mcp_file = ""  # where the legacy engine was registered
    hook_file: str

    # What setup writes
    server_fields: Record = {}  # noqa: RUF012
    hook_section = "hooks"
    events: tuple[str, ...]
    tools: tuple[str, ...] = ()  # those that edit files or run commands; without, their arguments tell
    groups_hooks = True  # otherwise only those for tools stand in a group with a matcher
    timeout = 10
    advice = ""
    approvals: tuple[str, ...] = ()  # the table of the MCP file that lists the hooks that the user approved

    # What a hook reads and writes. A field is a path into the payload.
    fields: dict[str, str]
    project_variable = ""  # names the project's folder, wherever the agent has gone since
    not_typed_from: tuple[str, ...] = ()  # marks in a prompt, from which on the host wrote it
    exit_code_in = ""  # where a command's failure shows: the field "error" or "report", the "transcript", its "step"
    whole_transcript = ""  # beside the one that it names, a transcript in which nothing is shortened
    steps = False  # whether it injects steps, and calls the prompt hook before every call of the model
    compaction_sign = b""  # without an event for it: what a compaction leaves in the transcript

    def __init__(self, **facts: object) -> None:
        self.__dict__.update(facts)

    @property
    def folder(self) -> str:
        moved = os.environ.get(self.folder_variable)
        folder = os.path.join(moved, self.below_variable) if moved else self.default_folder
        return os.path.abspath(os.path.expanduser(folder))

    @property
    def mcp_path(self) -> str:
        return self.path((os.environ.get(self.folder_variable) and self.moved_mcp_file) or self.mcp_file)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))


_FIELDS = {
    "session": "session_id",
    "folder": "cwd",
    "transcript": "transcript_path",
    "source": "source",
    "prompt": "prompt",
    "reply": "last_assistant_message",
    "call": "tool_use_id",
    "tool": "tool_name",
    "arguments": "tool_input",
}

AGY = Host(
    name="agy",
    title="Antigravity CLI",
    default_folder="~/.gemini",
    signs=("antigravity-cli", "config"),
    mcp_file="config/mcp_config.json",
    former_mcp_file="antigravity-cli/mcp_config.json",
    hook_file="config/hooks.json",
    hook_section="agy-memory",
    events=("SessionStart", "PreInvocation", "Stop", "PostToolUse"),
    groups_hooks=False,
    fields={
        "session": "conversationId",
        "folder": "workspacePaths.0",
        "transcript": "transcriptPath",
        "prompt": "lastUserInput",
        "invocation": "invocationNum",
        "reply": "finalModelOutput",
        "call": "toolCall.id",
        "step": "stepIdx",
        "tool": "toolCall.name",
        "arguments": "toolCall.args",
        "error": "error",
    },
    exit_code_in="step",
    steps=True,
    whole_transcript="transcript_full.jsonl",
    compaction_sign=b'"CHECKPOINT"',
)
CLAUDE = Host(
    name="claude",
    title="Claude Code",
    default_folder="~/.claude",
    folder_variable="CLAUDE_CONFIG_DIR",
    signs=("", "../.claude.json"),
    mcp_file="../.claude.json",
    moved_mcp_file=".claude.json",
    hook_file="settings.json",
    server_fields={"type": "stdio"},
    events=(
        "SessionStart",
        "UserPromptSubmit",
        "Stop",
        "PostToolUse",
        "PostToolUseFailure",
        "PreCompact",
        "SubagentStart",
    ),
    tools=("Bash", "Edit", "MultiEdit", "NotebookEdit", "Write"),
    fields=_FIELDS | {"turn": "prompt_id", "error": "error"},
    project_variable="CLAUDE_PROJECT_DIR",
    not_typed_from=("<task-notification>",),
    exit_code_in="error",
)
GEMINI = Host(
    name="gemini",
    title="Gemini CLI",
    default_folder="~/.gemini",
    folder_variable="GEMINI_CLI_HOME",
    below_variable=".gemini",
    signs=("settings.json", "tmp"),  # the folder itself is agy's and ours too
    mcp_file="settings.json",
    hook_file="settings.json",
    # Not SessionStart: its context goes in front of a headless prompt, which --resume then drops with it.
    # Not PreCompress: it fires before every call of the model, whether or not anything is compressed.
    events=("BeforeAgent", "AfterAgent", "AfterTool"),
    tools=("run_shell_command", "replace", "write_file"),
    timeout=10_000,  # milliseconds
    advice="Gemini CLI starts MCP servers only in folders that you have told it to trust.",
    fields=_FIELDS
    | {
        "reply": "prompt_response",
        "error": "tool_response.error.message",
        "report": "tool_response.llmContent",
        "output": "tool_response.returnDisplay",
    },
    not_typed_from=("--- Content from referenced files ---",),
    exit_code_in="report",
    compaction_sign=b"<state_snapshot>",
)
CODEX = Host(
    name="codex",
    title="Codex",
    default_folder="~/.codex",
    folder_variable="CODEX_HOME",
    mcp_file="config.toml",
    hook_file="hooks.json",
    events=("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse", "PreCompact", "SubagentStart"),
    tools=("Bash", "apply_patch"),
    advice="Codex skips new or changed hooks until you approve them: start it and enter /hooks.",
    approvals=("hooks", "state"),
    fields=_FIELDS | {"turn": "turn_id", "output": "tool_response"},
    exit_code_in="transcript",
)
HOSTS = {host.name: host for host in (AGY, CLAUDE, GEMINI, CODEX)}
