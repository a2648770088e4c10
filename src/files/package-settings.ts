import { lstatSync, readFileSync } from "node:fs";

const SETTINGS_FILE = /[\\/]\.(?:npmrc|yarnrc|yarnrc\.yml)$/;

const LARGEST_FILE = 4096;

const PLAIN_LINES = [
  /^[\w-]+ ?[=: ] ?(?:true|false)$/,
  /^(?:node-?linker|yarn-?path|save-prefix|(?:public-)?hoist-pattern\[\]|resolution-mode|loglevel|compressionLevel) ?[=: ] ?[\w@*^~./"'-]*$/i,
  /^(?:@[\w-]+:)?registry ?= ?https:\/\/[\w.-]+\/?$/,
  /^[#;](?: [a-z'.,-]{1,20})*$/i,
];

/**
 * Many projects commit their package manager's settings, and every search of them would ask. Such a
 * file is plain if each of its lines is of a kind that holds no credential.
 */
export function isPlainSettings(path: string): boolean {
  if (!SETTINGS_FILE.test(path)) return false;
  try {
    const stats = lstatSync(path);
    if (!stats.isFile() || stats.size > LARGEST_FILE) return false;
    const lines = readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);
    return lines.every((line) => PLAIN_LINES.some((form) => form.test(line)));
  } catch {
    return false;
  }
}
