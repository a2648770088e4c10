import { join } from "node:path";
import { beforeAll } from "vitest";
import { buildPackage, packageFolder } from "../support/build.ts";

export { root, tsc } from "../support/build.ts";

/** The package as users get it, built from today's source. */
export function builtPackage() {
  beforeAll(async () => {
    await buildPackage();
  });
  return { folder: packageFolder(), main: join(packageFolder(), "dist/cli/main.js") };
}
