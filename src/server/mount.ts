import { Call } from "../gate/call.ts";
import type { Core } from "../gate/core.ts";
import type { Parts } from "../operations/methods.ts";
import {
  type InputOf,
  type Name,
  PARAMETER,
  type ReplyOf,
  type Row,
  rows,
} from "../operations/table.ts";
import type { App, RequestContext } from "./context.ts";
import { idempotencyKey, listQuery, readJson } from "./request.ts";

/** Every path that starts with this needs a credential. */
export const PRIVATE = "/v1/";
/** So does this one, which is where Prometheus looks. */
export const METRICS = rows.metrics.path;

/** The gate's handlers fit this. One that needs the request, or makes its own response, is here. */
export type Routes<Names extends Name> = {
  [N in Names]: (call: Call<InputOf<N>>, c: RequestContext) => Promise<ReplyOf<N> | Response>;
};

/** Serves each of `routes` where its row says, and in the table's order. */
export function mount(app: App, core: Core, routes: Partial<Routes<Name>>, under = ""): void {
  for (const name of Object.keys(rows) as Name[]) {
    const [row, handle] = [rows[name], routes[name]];
    if (!handle) continue;
    app.on(row.method, under + row.path.replace(PARAMETER, ":$1"), async (c) => {
      const call = new Call<never>(core, c.get("actor"), name, await partsIn(c, row));
      const reply = await handle(call, c);
      if (reply instanceof Response) return reply;
      return reply === undefined ? c.body(null, 204) : c.json(reply);
    });
  }
}

async function partsIn(c: RequestContext, { method, input, keyed }: Row): Promise<Parts> {
  const id = c.req.param("id") ?? c.req.param("email");
  if (!input) return { id };
  if (method === "GET") return { id, input: listQuery(c) };
  try {
    return { id, input: await readJson(c), key: keyed && idempotencyKey(c) };
  } catch (fault) {
    // The gate meets the fault as it copies this body, and audits it like any refused attempt.
    const toJSON = (): never => {
      throw fault;
    };
    return { id, input: { toJSON } };
  }
}
