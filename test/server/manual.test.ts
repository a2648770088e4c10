import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openOffice } from "../channels/office.ts";

test("the manual lists exactly the routes of the OpenAPI document", async () => {
  const { url } = await openOffice({});
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  const served = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const manual = readFileSync(new URL("../../docs/http-api.md", import.meta.url), "utf8");
  const listed = [...manual.matchAll(/^\| `(GET|POST|PUT|PATCH|DELETE) (.*?)\|/gm)].flatMap(
    ([, method, cell]) =>
      cell.match(/[…/][^`]*/g).map((path) => `${method} ${path.replace("…", "/v1/actions/{id}")}`),
  );
  expect(listed.sort()).toEqual(served.sort());
});
