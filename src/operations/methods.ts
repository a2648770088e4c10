import { AskfirstError } from "../fault.ts";
import type { Api, Page } from "./api.ts";
import { type Method, type Name, operations, PARAMETER, rows } from "./table.ts";

/** What a caller gave, unchecked. */
export interface Parts {
  /** Fills the route's parameter. */
  id?: unknown;
  input?: unknown;
  /** The idempotency key. */
  key?: unknown;
}

/** A method takes the route's parameter if it has one, then its input, then its key. */
export function partsOf(name: Name, [first, second]: readonly unknown[]): Parts {
  const { path, input } = rows[name];
  if (path.includes("{")) return { id: first, input: input && second };
  return { input: input && first, key: second };
}

/** Every method of a client, over one way to reach the gate. */
export function apiOver(send: (name: Method, parts: Parts) => Promise<unknown>): Api {
  const api: Partial<Record<Method, unknown>> = {};
  for (const name of Object.keys(operations) as Method[]) {
    const { httpOnly, paged, gives } = rows[name];
    if (httpOnly) continue;
    const call = (...args: unknown[]) => send(name, partsOf(name, args));
    if (gives) api[name] = async (...args: unknown[]) => Object(await call(...args))[gives];
    else if (!paged) api[name] = call;
    else api[name] = (query: unknown) => (query === undefined ? everyItem(call) : call(query));
  }
  return api as Pick<Api, Method>;
}

async function everyItem(read: (query: object) => Promise<unknown>): Promise<unknown[]> {
  const items: unknown[] = [];
  let cursor: string | undefined;
  do {
    const page = (await read({ cursor })) as Page<unknown>;
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
  return items;
}

/** A call as HTTP carries it. */
export function requestOf(name: Name, { id, input }: Parts) {
  const { method, path: template } = rows[name];
  const path = template.replace(PARAMETER, () => segment(id));
  return method === "GET" ? { method, path: path + search(input) } : { method, path, body: input };
}

function segment(id: unknown): string {
  if (typeof id !== "string" || id === "") {
    throw new AskfirstError("invalid_request", "id: must be text that is not empty");
  }
  // A URL drops these segments, which would send the request to another route.
  if (id === "." || id === "..") throw new AskfirstError("not_found", "Nothing has that id.");
  return encodeURIComponent(id.toWellFormed());
}

function search(query: unknown): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query ?? {})) {
    // An empty list is sent as an empty value, which is refused; left out, it would match all.
    const values = Array.isArray(value) && value.length > 0 ? value : [value];
    for (const one of values) if (one !== undefined) params.append(name, String(one));
  }
  return params.size > 0 ? `?${params}` : "";
}
