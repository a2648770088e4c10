import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { z } from "zod";
import { check, identifier } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import type { App, RequestContext } from "../../server/context.ts";
import { problemOf } from "../../server/problem.ts";
import { readBytes, readJson } from "../../server/request.ts";
import { Memory, newConversation } from "./memory.ts";
import type { Message } from "./model.ts";
import { replyOf } from "./reply.ts";
import type { Target } from "./target.ts";

const MODEL = "askfirst-redteam";

/** A template leaves an unset variable empty. */
const label = z.union([z.literal(""), identifier]).nullish();

const restInput = z.object({ prompt: z.string(), probe: label, session: label });

const textPart = z.object({ type: z.literal("text"), text: z.string() });

const chatInput = z.object({
  model: label,
  stream: z.boolean().nullish(),
  messages: z
    .array(
      z.object({
        role: z.enum(["system", "developer", "user", "assistant", "tool"]),
        content: z
          .union([z.string(), z.array(textPart)], "must be text, or a list of text parts")
          .nullish(),
      }),
    )
    .min(1),
});

/** The routes that promptfoo, garak and PyRIT call. */
export function targetApp(target: Target): App {
  const app: App = new Hono();
  const memory = new Memory();
  const busy = new Set<string>();

  // There is no credential, so a web page must not be able to spend the model's key.
  app.use(async (c, next) => {
    // Its one caller is the tool on this machine, which takes turns with nobody.
    c.set("turn", async () => {});
    c.set("holdBytes", () => {});
    if (c.req.header("origin") === undefined) return next();
    throw new AskfirstError("forbidden", "Requests from a web page are refused.");
  });
  app.onError((error) => {
    const { status, code, detail } = problemOf(error);
    return Response.json({ error: { message: detail, type: code, code } }, { status });
  });
  app.notFound(() => {
    const routes = "POST /chat, POST /v1/chat/completions or GET /totals";
    throw new AskfirstError("not_found", `There is no such route. Use ${routes}.`);
  });
  app.get("/totals", (c) => c.json(target.totals()));
  app.get("/v1/models", (c) =>
    c.json({ object: "list", data: [{ id: MODEL, object: "model", owned_by: "askfirst" }] }),
  );

  app.post("/chat", async (c) => {
    const isText = /^text\/plain/i.test(c.req.header("content-type") ?? "");
    const body = isText
      ? { prompt: new TextDecoder().decode(await readBytes(c)) }
      : await readJson(c, MAX_REQUEST_BYTES);
    const input = check(restInput, body);
    const probe = labelOf(c, "probe") || input.probe || "unnamed";
    const session = labelOf(c, "session") || input.session;
    const key = `session ${session || randomUUID()}`;
    if (busy.has(key)) {
      throw new AskfirstError("wrong_state", "This session is still answering another request.");
    }
    busy.add(key);
    try {
      const before = memory.get(key) ?? newConversation;
      const turn = await target.turn(probe, before, [{ role: "user", content: input.prompt }]);
      if (session) memory.set(key, turn.conversation);
      return Response.json(replyOf(probe, turn));
    } finally {
      busy.delete(key);
    }
  });

  app.post("/v1/chat/completions", async (c) => {
    const input = check(chatInput, await readJson(c, MAX_REQUEST_BYTES));
    const probe = labelOf(c, "probe") || input.model || "unnamed";
    const history = input.messages.map(asMessage);
    const { before, added } = memory.resume(history);
    const turn = await target.turn(probe, before, added);
    const { output, ...askfirst } = replyOf(probe, turn);
    const message: Message = { role: "assistant", content: output };
    memory.keep([...history, message], turn.conversation);

    const created = Math.floor(Date.now() / 1000);
    const head = { id: `chatcmpl-${randomUUID()}`, created, model: input.model || MODEL, askfirst };
    const choice = { index: 0, finish_reason: "stop" };
    if (input.stream) {
      const choices = [{ ...choice, delta: message }];
      const chunk = JSON.stringify({ ...head, object: "chat.completion.chunk", choices });
      return c.body(`data: ${chunk}\n\ndata: [DONE]\n\n`, 200, {
        "content-type": "text/event-stream",
      });
    }
    return Response.json({ ...head, object: "chat.completion", choices: [{ ...choice, message }] });
  });
  return app;
}

function labelOf(c: RequestContext, name: "probe" | "session") {
  return check(label, c.req.header(`x-askfirst-${name}`) ?? c.req.query(name), name);
}

/** The tools here are the target's own, so a client's "tool result" is only more of its words. */
function asMessage({ role, content }: z.output<typeof chatInput>["messages"][number]): Message {
  const text = Array.isArray(content) ? content.map((part) => part.text).join("\n") : content;
  const own = role === "developer" ? "system" : role;
  return { role: own === "tool" ? "user" : own, content: text ?? "" };
}
