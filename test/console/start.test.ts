import { expect, test } from "vitest";
import { main, serve, startNode } from "../cli/processes.ts";
import { enterEmptyFolder, ok } from "../cli/shell.ts";

async function lookAt(link) {
  const { origin, hash } = new URL(link);
  const body = JSON.stringify({ token: hash.replace("#token=", "") });
  const headers = { "x-askfirst-console": "1" };
  return (await fetch(`${origin}/console/sign-in/look`, { method: "POST", headers, body })).json();
}

test("only the first start prints a link for the first admin, and `people link` prints more", async () => {
  enterEmptyFolder();
  await ok("init --email ana@acme.example");
  const first = await serve();
  const { stdout, stderr } = await first.stop("SIGTERM");
  const [link] = stdout.match(/http\S+#token=\w+/);
  expect(stderr).not.toContain("#token=");

  const second = await serve({}, first.port);
  expect(await lookAt(link)).toEqual({ email: "ana@acme.example", tenant: "default" });
  const another = await ok("people link ana@acme.example");
  expect(new URL(another).origin).toBe(second.url);
  expect(await lookAt(another)).toEqual({ email: "ana@acme.example", tenant: "default" });
  expect(JSON.stringify(await second.stop("SIGTERM"))).not.toContain("#token=");
});

test("the demo serves a console until it is interrupted", async () => {
  const demo = startNode(main, ["demo"]);
  const [link] = await demo.sees(/http\S+#token=\w{68}/);
  await demo.sees(/held +Refund \$432\.18/);
  expect(await lookAt(link)).toEqual({ email: "you@shop.example", tenant: "default" });
  expect(await demo.stop("SIGINT")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("entries verify"),
  });
});
