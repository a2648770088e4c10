import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/build.ts";

const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

const markdownIn = (folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

export function readPage(path) {
  const text = readFileSync(join(root, path), "utf8");
  const snippets = [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => ({
    page: path,
    place: `${path}:${text.slice(0, index).split("\n").length}`,
    language,
    code,
  }));
  const prose = text.replace(FENCE, "");
  const spans = [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, " "));
  return { path, snippets, prose, spans };
}

export const pages = [...markdownIn("."), ...markdownIn("docs")].map(readPage);

export const everySnippet = pages.flatMap(({ snippets }) => snippets);

export const snippetsIn = (...languages) =>
  everySnippet.filter(({ language }) => languages.includes(language));
