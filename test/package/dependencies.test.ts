import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildPackage, root } from "../support/build.ts";

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const { dependencies, peerDependencies } = manifestOf(root);

test("the package depends on what its code loads, and on nothing else", async () => {
  const dist = join(await buildPackage(), "dist");
  const specifier =
    /(?:^(?:import|export)\b[^";=()]* from |^import |\b(?:import|require|url\)\.resolve)\()"((?:@[\w-]+\/)?\w[\w.-]*)["/]/gm;
  const loaded = new Set(
    readdirSync(dist, { recursive: true })
      .filter((path) => path.endsWith(".js"))
      .flatMap((path) => [...readFileSync(join(dist, path), "utf8").matchAll(specifier)])
      .map(([, name]) => name),
  );
  const declared = Object.keys(dependencies);
  expect([...loaded].filter((name) => !dependencies[name] && !peerDependencies[name])).toEqual([]);
  // A dependency's peer is pinned here when its newest version needs a newer Node than we do.
  const peers = declared.flatMap((name) =>
    Object.keys(manifestOf(join(root, "node_modules", name)).peerDependencies ?? {}),
  );
  expect(declared.filter((name) => !loaded.has(name) && !peers.includes(name))).toEqual([]);
});
