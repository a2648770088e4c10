import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/build.ts";
import { pages, readPage } from "./pages.ts";

/** As GitHub makes them. */
function anchorsOf(path) {
  return [...readPage(path).prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf({ prose }) {
  const links = prose
    .replace(/`[^`]+`/g, "")
    .matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]: (\S+)|\bsrc="([^"]+)"/gm);
  return [...links]
    .map((match) => match[1] ?? match[2] ?? match[3])
    .filter((link) => !/^\w+:/.test(link));
}

test.each(pages)("every relative link and anchor in $path resolves", (page) => {
  const broken = linksOf(page).filter((link) => {
    const [file, anchor] = decodeURI(link).split("#");
    const target = file ? join(dirname(page.path), file) : page.path;
    if (!existsSync(join(root, target))) return true;
    return anchor !== undefined && !anchorsOf(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf(readPage("README.md")).map((link) => link.split("#")[0]);
  const manual = pages.map(({ path }) => path).filter((path) => path.startsWith("docs/"));
  expect(manual.filter((path) => !linked.includes(path))).toEqual([]);
});
