import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { locales } from "../../src/policy/locale.ts";

// The console finds its languages by their folders, which the type check cannot count.
test.each(locales)("the console has every file of its words in %s", (locale) => {
  const filesIn = (name) =>
    readdirSync(new URL(`../../console/src/words/${name}`, import.meta.url));
  expect(filesIn(locale)).toEqual(filesIn("en"));
});
