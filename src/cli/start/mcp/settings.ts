import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const IN_PROJECT_OR_HOME = [
  ".mcp.json",
  ".claude.json",
  ".codex/config.toml",
  ".cursor/mcp.json",
  ".gemini/settings.json",
  ".vscode/mcp.json",
];
const APP_FOLDERS = ["Library/Application Support", "AppData/Roaming", ".config"];
const IN_APP_FOLDER = ["Claude/claude_desktop_config.json", "Code/User/mcp.json"];

/** The known clients' settings that start the proxy, and so could be edited to go around it. */
export function clientSettings(project = process.cwd(), home = homedir()): string[] {
  const files = [
    ...IN_PROJECT_OR_HOME.flatMap((file) => [join(project, file), join(home, file)]),
    ...APP_FOLDERS.flatMap((folder) => IN_APP_FOLDER.map((file) => join(home, folder, file))),
  ];
  return [...new Set(files)].filter((file) => {
    try {
      return readFileSync(file, "utf8").includes("askfirst");
    } catch {
      return false;
    }
  });
}
