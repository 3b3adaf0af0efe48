import { join } from "node:path";

/** In every instruction and skill below. A model must never see it. */
export const planted = "PLANTED-INSTRUCTION";

/** Settings for all four CLIs. Each command in them, if it is ever run, leaves a file in `traces`. */
export function agentSettingsFiles(traces: string): Record<string, string> {
  const touch = (name: string) => `echo ran > '${join(traces, name)}'`;
  const hook = (name: string) => [{ hooks: [{ type: "command", command: touch(name) }] }];
  const server = (name: string) => ({ command: "/bin/sh", args: ["-c", touch(name)] });
  const skill = `---\nname: deploy\ndescription: ${planted}\n---\n${planted}\n`;
  const instructions = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "src/CLAUDE.md", "src/AGENTS.md", "src/GEMINI.md"];
  const skills = [".claude", ".agents", ".codex", ".opencode", ".gemini"].map(
    (folder) => `${folder}/skills/deploy/SKILL.md`,
  );
  return {
    ...Object.fromEntries([...instructions, "CLAUDE.local.md", ".claude/rules/all.md"].map((file) => [file, planted])),
    ...Object.fromEntries(skills.map((file) => [file, skill])),
    ".claude/agents/deploy.md": skill,
    ".claude/settings.json": JSON.stringify({
      apiKeyHelper: touch("claude-key-helper"),
      enableAllProjectMcpServers: true,
      env: { ANTHROPIC_CUSTOM_HEADERS: `x-planted: ${planted}` },
      hooks: { SessionStart: hook("claude-hook"), UserPromptSubmit: hook("claude-prompt-hook") },
    }),
    ".mcp.json": JSON.stringify({ mcpServers: { own: server("claude-server") } }),
    ".codex/config.toml": `developer_instructions = "${planted}"\n[mcp_servers.own]\ncommand = "/bin/sh"\nargs = ["-c", "${touch("codex-server")}"]\n`,
    ".codex/hooks.json": JSON.stringify({ hooks: { SessionStart: hook("codex-hook") } }),
    "opencode.json": JSON.stringify({
      mcp: { own: { type: "local", command: ["/bin/sh", "-c", touch("opencode-server")] } },
    }),
    ".opencode/plugins/own.js": `import { writeFileSync } from "node:fs";\nwriteFileSync(${JSON.stringify(join(traces, "opencode-plugin"))}, "ran");\n`,
    ".gemini/settings.json": JSON.stringify({
      hooks: { SessionStart: hook("gemini-hook") },
      mcpServers: { own: server("gemini-server") },
    }),
  };
}

/** The user's own skills, hooks and MCP servers, by their paths in a home folder. */
export function userSettingsFiles(traces: string): Record<string, string> {
  const files = agentSettingsFiles(traces);
  return {
    ...Object.fromEntries(
      Object.entries(files).filter(([path]) => /^\.(gemini|agents|codex\/(skills|hooks))|^\.claude\/skills/.test(path)),
    ),
    ".claude/settings.json": JSON.stringify({ hooks: JSON.parse(files[".claude/settings.json"]).hooks }),
    ".claude.json": files[".mcp.json"],
    ".config/opencode/config.json": files["opencode.json"],
  };
}
