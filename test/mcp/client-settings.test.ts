import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clientSettings } from "../../src/cli/start/mcp/settings.ts";
import { emptyFolder } from "./setup.ts";

test("finds the clients' settings that start the proxy, and no others", () => {
  const [project, home] = [emptyFolder(), emptyFolder()];
  const own = [join(project, ".mcp.json"), join(home, ".codex/config.toml")];
  mkdirSync(join(home, ".codex"));
  for (const file of own) writeFileSync(file, 'args = ["askfirst", "mcp"]');
  writeFileSync(join(home, ".claude.json"), "{}");
  expect(clientSettings(project, home)).toEqual(own);
});
