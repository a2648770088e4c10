import { randomUUID } from "node:crypto";
import type { Action } from "../../actions/action.ts";
import { withDefaults } from "../../client/defaults.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { canonical } from "../../json/canonical.ts";
import { quote } from "../../json/quote.ts";
import { snapshot } from "../../json/snapshot.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import type { ToolView } from "../../operations/tool-view.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import { type Catalog, defaultsOf, definitionNow, noSuchTool, type Tools } from "./catalog.ts";
import { fileFacts, type McpCall, type McpFacts } from "./facts.ts";
import { numberOrDigits, readNumbers } from "./numbers.ts";
import { requireClearPaths, resolvedPaths, withAbsolutePaths } from "./paths.ts";
import { type CallState, textOf } from "./replies.ts";
import { resourceArgs, resourceView } from "./resource-args.ts";
import type { Relay, Runner } from "./runner.ts";
import { within } from "./timeout.ts";
import { ownNameOf, type Upstream } from "./upstream.ts";

const LOOKUP_SECONDS = 20;
const LIST_FOLDERS = "list_allowed_directories";

export interface ProposerParts {
  api: Api;
  upstream: Upstream;
  catalog: Catalog;
  runner: Runner;
  /** Marks the actions that are this server's to run. */
  run: string;
  user: string | undefined;
  base: string | undefined;
  protect: string[];
  facts: McpFacts | undefined;
  notice(message: string): void;
}

/** A call as the gate is to see it. */
export interface Prepared extends McpCall {
  /** Absent if the tool is hidden. Such a call is still proposed, so that its refusal is audited. */
  view: ToolView | undefined;
  tools: Tools;
}

export interface Proposed {
  action: Action;
  /** Its run, if it could start at once. */
  run?: Promise<CallState> | undefined;
}

/** The gate refused a read that the facts needed. The model may hear why. */
class ReadRefused extends AskfirstError {
  constructor(tool: string, { reason }: Action) {
    super("forbidden", `Its facts need ${quote(tool)}, which did not run. ${reason.message}`);
  }
}

/** Turns an MCP call into a proposal: with its schema, its real paths and its facts. */
export class Proposer {
  readonly #parts: ProposerParts;

  constructor(parts: ProposerParts) {
    this.#parts = parts;
  }

  async prepare(tool: string, given: Json): Promise<Prepared> {
    const { catalog, upstream } = this.#parts;
    let tools = await upstream.inTime(catalog.tools());
    if (isResourceRead(tool)) {
      const folders = [(await this.#base(tools)) ?? [], this.#parts.upstream.folder ?? []].flat();
      return { tool, args: resourceArgs(given, folders), view: resourceView(tool), tools };
    }
    if (!shownView(tools, tool) || !tools.offered.has(tool)) {
      await catalog.readPolicy();
      tools = await upstream.inTime(catalog.relisted());
    }
    const view = shownView(tools, tool);
    if (view && !tools.offered.has(tool)) throw noSuchTool(tool);
    if (!view) return { tool, args: given, view, tools };
    const whole = withDefaults(given, defaultsOf(tools, tool));
    const args = await withAbsolutePaths(view, whole, () => this.#base(tools));
    return { tool, args, view, tools };
  }

  async facts({ tool, args, view, tools }: Prepared): Promise<JsonObject | undefined> {
    const { facts, notice } = this.#parts;
    // A facts module knows only the tools that the policy declares.
    if (isResourceRead(tool) && !tools.views.has(tool)) return undefined;
    if (!view || (!facts && view.treatment === "allows")) return undefined;
    const nameOf = (name: string) =>
      tools.offered.has(name) ? name : this.#parts.upstream.nameOf(name);
    const upstream = {
      read: (name: string, given: object = {}) => this.#read(nameOf(name), given),
    };
    const canRead = (name: string) =>
      tools.offered.has(nameOf(name)) && isFree(tools.views.get(nameOf(name)));
    const offered = tools.offered.get(tool);
    const lookUp = async () => {
      const diff = await fileFacts(
        { ...view, name: offered ? ownNameOf(offered) : tool },
        args,
        upstream,
        canRead,
      );
      const found = await facts?.({ tool, args: snapshot(args) }, upstream);
      const own = snapshot(found ?? {});
      if (!isJsonObject(own)) throw new Error("The function must return an object, or nothing.");
      return diff || found ? { ...diff, ...own } : undefined;
    };
    try {
      const done = await within(LOOKUP_SECONDS * 1000, lookUp());
      if (!done) throw new Error(`It took more than ${LOOKUP_SECONDS} seconds.`);
      return done.value;
    } catch (cause) {
      if (cause instanceof ReadRefused) throw cause;
      // The operator's error may quote a credential, so the model does not hear it.
      notice(`The facts for ${quote(tool)} could not be looked up: ${messageOf(cause)}`);
      throw new AskfirstError("internal", "The facts for this call could not be looked up.");
    }
  }

  async propose(
    { tool, args, view, tools }: Prepared,
    more: { key: string; facts?: JsonObject | undefined; rationale?: string | undefined },
    relay: Relay,
  ): Promise<Proposed> {
    const { api, runner, run, user, protect } = this.#parts;
    const { key, facts, rationale } = more;
    const paths = view ? resolvedPaths(view, { args, facts }) : [];
    if (view) requireClearPaths(view, args, paths);
    const offered = tools.offered.get(tool);
    const listed = offered?.inputSchema;
    // The policy's own schema wins, so the server's would be stored for nothing.
    const own = view && !view.schemaDigest && isJsonObject(listed) ? listed : undefined;
    const schema = offered && view?.pattern ? definitionNow(offered) : own;
    // Without one, the call would share what it reads with every client of this server.
    const { conversation = randomUUID() } = relay;
    // Data crosses between a gateway's servers, so a reviewer is always told where it came from.
    const follow = this.#parts.upstream.name === undefined ? undefined : true;
    const attempt = view && randomUUID();
    const proposal = { tool, args, run, user, facts, rationale, schema, paths, protect };
    const { grant, ...action } = await api.propose(
      { ...proposal, conversation, follow, claim: attempt },
      key,
    );
    if (grant === undefined || attempt === undefined) return { action };
    // A person saw the arguments and nothing else, so nothing else goes with an approved call.
    const passed = action.quorum === 0 ? relay : { ...relay, meta: undefined };
    return { action, run: runner.granted({ action, grant, attempt }, paths, passed) };
  }

  /** A write replaces the whole file, so it would undo changes that the reviewer's diff never showed. */
  async requireSameFile({ tool, args, facts, quorum }: Action): Promise<void> {
    if (isResourceRead(tool) && quorum > 0) {
      if (canonical((await this.prepare(tool, args)).args) === canonical(args)) return;
      throw new Error("The URI no longer names the files that were approved. Read it anew.");
    }
    const isWrite = tool === this.#parts.upstream.nameOf("write_file");
    if (!isWrite || quorum === 0 || typeof facts?.before !== "string") return;
    const now = await this.facts(await this.prepare(tool, args));
    if (now?.before === facts.before) return;
    throw new Error("The file has changed since this write was proposed. Read it, and write anew.");
  }

  async #read(tool: string, args: object): Promise<JsonObject> {
    const call = await this.prepare(tool, snapshot(args));
    if (!isFree(call.view)) {
      throw new Error(`${quote(tool)} is not a tool that the policy allows without asking.`);
    }
    const { action, run } = await this.propose(call, { key: randomUUID() }, {});
    const { result, error } = (await run) ?? {};
    if (result) return readNumbers(result, numberOrDigits);
    throw error ?? new ReadRefused(tool, action);
  }

  /** The reference file server reads a relative path against the first of its folders. */
  async #base({ offered }: Tools): Promise<string | undefined> {
    const { base, upstream } = this.#parts;
    if (base !== undefined || !offered.has(upstream.nameOf(LIST_FOLDERS))) return base;
    const request = { method: "tools/call", params: { name: LIST_FOLDERS, arguments: {} } };
    const asked = upstream.request(request, { timeout: LOOKUP_SECONDS * 1000 });
    const text = textOf(await upstream.inTime(asked));
    return /^Allowed directories:\n(.+)/.exec(text)?.[1];
  }
}

function shownView({ views }: Tools, tool: string): ToolView | undefined {
  const view = views.get(tool);
  return view?.treatment === "blocked" ? undefined : view;
}

export function isFree(view: ToolView | undefined): boolean {
  return view?.treatment === "allows";
}
