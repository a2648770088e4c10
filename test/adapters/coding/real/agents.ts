import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+{}\n*** End Patch\n`;

/**
 * For each agent: how its model runs a command and writes a file, and how to start it with that
 * model and with its own prompts off, so that only the hook can stop a call.
 */
export const realAgents = {
  codex: {
    run: (cmd) => ["exec_command", { cmd }],
    write: (path) => ["apply_patch", patch(path)],
    args: ["exec", "--sandbox", "danger-full-access"],
    home: (url, cwd) => ({
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }
projects."${cwd}".trust_level = "trusted"
`,
    }),
    trust: trustInCodex,
  },
  gemini: {
    run: (command) => ["run_shell_command", { command, description: "Next step" }],
    write: (file_path) => ["write_file", { file_path, content: "{}" }],
    args: ["--model", "gemini-2.5-pro", "--yolo", "--prompt"],
    home: (_url, cwd) => ({
      ".gemini/trustedFolders.json": JSON.stringify({ [cwd]: "TRUST_FOLDER" }),
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    env: (url) => ({
      GEMINI_API_KEY: "none",
      GOOGLE_GEMINI_BASE_URL: url,
    }),
  },
  copilot: {
    run: (command) => ["bash", { command, description: "Next step" }],
    write: (path) => ["apply_patch", patch(path)],
    args: ["--allow-all", "--prompt"],
    home: (_url, cwd) => ({ ".copilot/config.json": JSON.stringify({ trustedFolders: [cwd] }) }),
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_WIRE_API: "responses",
      COPILOT_MODEL: "gpt-5.5",
    }),
  },
  opencode: {
    run: (command) => ["bash", { command }],
    write: (filePath) => ["write", { filePath, content: "{}" }],
    args: ["run"],
    home: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: "scripted/model",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1` },
            models: { model: {} },
          },
        },
      }),
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      npm_config_offline: "true",
    }),
  },
};

/** The lines that Codex adds to its settings when a person trusts the hooks that it lists. */
async function trustInCodex(program, place) {
  const server = spawn(program, ["app-server"], { ...place, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [place.cwd] } });
    if (id !== 2) continue;
    server.stdin.end();
    return result.data[0].hooks
      .map(({ key, currentHash }) => `hooks.state."${key}".trusted_hash = "${currentHash}"\n`)
      .join("");
  }
}

export function versionOf(program, place) {
  const printed = execFileSync(program, ["--version"], { ...place, stdio: "pipe" });
  return /\d+\.\d+\.\d+/.exec(printed)[0];
}
