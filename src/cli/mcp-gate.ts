import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { requireProxyRoles } from "../adapters/mcp/proxy.ts";
import type { Api } from "../client/api.ts";
import { isTransient } from "../client/retry.ts";
import { AskfirstError } from "../fault.ts";
import { note } from "./output.ts";
import type { Globals } from "./program.ts";

interface GateOptions {
  url?: string;
  key?: string;
  agent?: string;
  tenant?: string;
}

/** Works as the proxy's agent, on a remote gate if there is a URL and otherwise on the store. */
export async function withAgent(command: Command, work: (agent: Api) => Promise<void>) {
  const { url, key, agent, tenant } = command.opts<GateOptions>();
  const typed = (name: string) => command.getOptionValueSourceWithGlobals(name) === "cli";
  // A store named on the command line beats a URL that is merely left in the environment.
  const isRemote = typed("url") || (url && (key || !(typed("data") || typed("database"))));
  if (!isRemote) {
    if (typed("key")) throw refusal("--key is for a remote gate, so it needs --url.");
    if (key) note("ASKFIRST_KEY is set but ASKFIRST_URL is not, so the local store is used.");
    return onStore(command, work);
  }
  if (!key?.trim()) throw refusal("A remote gate needs a key: set ASKFIRST_KEY.");
  if (agent !== undefined || tenant !== undefined || typed("database")) {
    throw refusal("With a remote gate, leave out --agent, --tenant and --database.");
  }
  const { connect } = await import("../client/connect.ts");
  // A wrong key will stay wrong, but a gate that is down may come back.
  await connect({ url: url ?? "", key, retryFor: 0, timeout: 3 })
    .whoami()
    .then(requireProxyRoles, (error) => isTransient(error) || Promise.reject(error));
  return work(connect({ url: url ?? "", key }));
}

async function onStore(command: Command, work: (agent: Api) => Promise<void>): Promise<void> {
  const { agent = "mcp", tenant } = command.opts<GateOptions>();
  const { policy: file, data, database } = command.optsWithGlobals<Globals>();
  const [{ gateOver }, { loadWithWarnings }, { withStore }] = await Promise.all([
    import("../gate/gate.ts"),
    import("./policy-apply.ts"),
    import("./store.ts"),
  ]);
  // A client starts the proxy in a folder of its own choosing, where there may be no policy file.
  const follows =
    command.getOptionValueSourceWithGlobals("policy") === "default" &&
    !existsSync(file) &&
    (database || existsSync(join(data, "askfirst.db")));
  const store = follows ? {} : { policy: await loadWithWarnings(command), create: true };
  await withStore(command, (core) => work(gateOver(core).agent(agent, { tenant })), store);
}

function refusal(message: string): AskfirstError {
  return new AskfirstError("invalid_request", message);
}
