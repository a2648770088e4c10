import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { getMimeType } from "hono/utils/mime";
import type { Core } from "../../gate/core.ts";
import type { App, RequestContext } from "../context.ts";
import { pageHeaders } from "./protections.ts";

/** The same folder whether this file runs from `src` or from `dist`. */
export const BUILT = fileURLToPath(new URL("../../../dist/console", import.meta.url));

interface Built {
  page: string;
  assets: Map<string, { plain: Uint8Array<ArrayBuffer>; zipped: Uint8Array<ArrayBuffer> }>;
}

/** Everything is read once, so no request ever names a file. */
async function load(folder: string): Promise<Built> {
  const assets: Built["assets"] = new Map();
  for (const name of await readdir(join(folder, "assets"))) {
    const plain = await readFile(join(folder, "assets", name));
    assets.set(name, { plain, zipped: await promisify(gzip)(plain, { level: 9 }) });
  }
  return { page: await readFile(join(folder, "index.html"), "utf8"), assets };
}

/** Serves the page, which is the same for everyone and for every path. */
export function mountFiles(app: App, core: Core, folder: string): void {
  let built: Built | undefined;
  async function files(): Promise<Built | undefined> {
    built ??= await load(folder).catch(() => undefined);
    return built;
  }

  async function page(c: RequestContext): Promise<Response> {
    const html = (await files())?.page;
    if (!html) return c.text('The console has not been built. Run "npm run build".', 503);
    // A proxy may serve the gate under a path of its own.
    const base = new URL(`${core.publicUrl ?? "http://localhost"}/`).pathname;
    return c.html(
      html.replace('<base href="/"', () => `<base href="${base}"`),
      200,
      pageHeaders,
    );
  }

  for (const path of ["/", "/sign-in", "/actions/:id", "/appeals/:id"])
    app.get(path, (c) => page(c));

  app.get("/assets/:name", async (c) => {
    const asset = (await files())?.assets.get(c.req.param("name"));
    if (!asset) return c.notFound();
    const zipped = /\bgzip\b/.test(c.req.header("accept-encoding") ?? "");
    return c.body(zipped ? asset.zipped : asset.plain, 200, {
      ...pageHeaders,
      "content-type": getMimeType(c.req.path) ?? "application/octet-stream",
      "cache-control": "public, max-age=31536000, immutable",
      vary: "accept-encoding",
      ...(zipped && { "content-encoding": "gzip" }),
    });
  });

  // The page knows its own paths, so a new one needs no line here.
  app.use("/:page", async (c, next) => {
    await next();
    const browses = c.req.method === "GET" && c.req.header("accept")?.includes("text/html");
    if (!browses || c.res.status !== 404) return;
    c.res = undefined;
    c.res = await page(c);
  });
}
