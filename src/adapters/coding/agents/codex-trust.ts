import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { parse, TomlError } from "smol-toml";
import { badInput } from "../../../fault.ts";
import { readSettingsText } from "../../../files/settings-file.ts";
import { canonical } from "../../../json/canonical.ts";
import { isJsonObject, type Json } from "../../../json/value.ts";
import { isUnder } from "../../../policy/decide/paths.ts";
import { hooksOf, isOwn } from "../settings.ts";
import { codexHome } from "./codex.ts";

interface Config {
  features?: { hooks?: boolean };
  projects?: Record<string, { trust_level?: string }>;
  hooks?: { state?: Record<string, { enabled?: boolean; trusted_hash?: string }> };
}

/** Whether the person has told Codex to run the hook before each call. It skips one in silence. */
export function codexTrusts(file: string, project: string): boolean {
  const path = join(codexHome(), "config.toml");
  const config = existsSync(path) ? configIn(path) : {};
  const isTrustedFolder = Object.entries(config.projects ?? {}).some(
    ([folder, { trust_level: level }]) => level === "trusted" && isUnder(folder, project),
  );
  const hash = hashOf(hooksOf([file])("PreToolUse").find((hook) => isOwn(hook, "codex")));
  const isTrustedHook = Object.entries(config.hooks?.state ?? {}).some(
    ([key, { enabled = true, trusted_hash: trusted }]) =>
      key.startsWith(`${realpathSync(file)}:pre_tool_use:`) && enabled && trusted === hash,
  );
  return config.features?.hooks !== false && isTrustedFolder && isTrustedHook;
}

function configIn(path: string): Config {
  try {
    return parse(readSettingsText(path).replace(/^\uFEFF/, ""));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file, which may hold a credential.
    throw badInput(`${path}:${error.line}: ${error.message.split("\n")[0]}.`);
  }
}

/** Codex ties its trust to this digest of a hook. */
function hashOf(hook: Json | undefined): string | undefined {
  if (!isJsonObject(hook)) return undefined;
  const identity = { event_name: "pre_tool_use", hooks: [{ async: false, ...hook }] };
  return `sha256:${createHash("sha256").update(canonical(identity)).digest("hex")}`;
}
