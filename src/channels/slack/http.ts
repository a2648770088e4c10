import { createHmac, timingSafeEqual } from "node:crypto";
import { AskfirstError } from "../../fault.ts";
import { parseJson } from "../../json/parse.ts";
import type { App } from "../../server/context.ts";
import { readBytes } from "../../server/request.ts";
import type { Interactions } from "./interactions.ts";
import { INTERACTIONS_PATH } from "./manifest.ts";

const TOLERANCE_S = 5 * 60;

/** The route on which Slack reports clicks. Its signature is the only credential. */
export function mountInteractions(app: App, secret: string, interactions: Interactions): void {
  app.post(INTERACTIONS_PATH, async (c) => {
    const timestamp = c.req.header("x-slack-request-timestamp") ?? "";
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) < TOLERANCE_S)) {
      throw new AskfirstError("unauthorized", "The timestamp is missing, or five minutes off.");
    }
    const body = Buffer.from(await readBytes(c));
    const digest = createHmac("sha256", secret).update(`v0:${timestamp}:`).update(body);
    const expected = Buffer.from(`v0=${digest.digest("hex")}`);
    const given = Buffer.from(c.req.header("x-slack-signature") ?? "");
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      throw new AskfirstError("unauthorized", "The signature does not match the signing secret.");
    }
    const payload = new URLSearchParams(body.toString()).get("payload");
    const reply = await interactions.handle(parseJson(payload ?? "null"));
    return reply ? c.json(reply) : c.body(null, 200);
  });
}
