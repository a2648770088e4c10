import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import type { McpGatewayOptions } from "../../../adapters/mcp/options.ts";
import { requireProxyRoles } from "../../../adapters/mcp/proxy.ts";
import { isTransient } from "../../../client/retry.ts";
import { badInput } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import type { Api } from "../../../operations/api.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { offeredTools } from "./tool-lists.ts";

type Work = (agent: Api, onFirstList?: McpGatewayOptions["onFirstList"]) => Promise<void>;

interface GateOptions {
  config?: string;
  url?: string;
  key?: string;
  agent?: string;
  tenant?: string;
}

/** Works as the proxy's agent, on a remote gate if there is a URL and otherwise on the store. */
export async function withAgent(command: Command, work: Work) {
  const { url, key, agent, tenant } = command.opts<GateOptions>();
  const typed = (name: string) => command.getOptionValueSourceWithGlobals(name) === "cli";
  // A store named on the command line beats a URL that is merely left in the environment.
  const isRemote = typed("url") || (url && (key || !(typed("data") || typed("database"))));
  if (!isRemote) {
    if (typed("key")) throw badInput("--key is for a remote gate, so it needs --url.");
    if (key) note("ASKFIRST_KEY is set but ASKFIRST_URL is not, so the local store is used.");
    return onStore(command, work);
  }
  if (!key?.trim()) throw badInput("A remote gate needs a key: set ASKFIRST_KEY.");
  if (agent !== undefined || tenant !== undefined || typed("database")) {
    throw badInput("With a remote gate, leave out --agent, --tenant and --database.");
  }
  const { connect } = await import("../../../client/connect.ts");
  // A wrong key will stay wrong, but a gate that is down may come back.
  await connect({ url: url ?? "", key, retryFor: 0, timeout: 3 })
    .whoami()
    .then(requireProxyRoles, (error) => isTransient(error) || Promise.reject(error));
  return work(connect({ url: url ?? "", key }));
}

async function onStore(command: Command, work: Work): Promise<void> {
  const { agent = "mcp", tenant, config } = command.opts<GateOptions>();
  const { policy: file, data, database } = command.optsWithGlobals<Globals>();
  const [{ gateOver }, { loadWithWarnings }, { withStore }, sight] = await Promise.all([
    import("../../../gate/gate.ts"),
    import("../../policy/apply.ts"),
    import("../../store.ts"),
    import("./first-sight.ts"),
  ]);
  // A client starts the proxy in a folder of its own choosing. There may be no policy file there,
  // or one that has nothing to do with the store that was named.
  const isDefault = (name: string) => command.getOptionValueSourceWithGlobals(name) === "default";
  const isBeside = existsSync(file) && isDefault("data") && !database;
  const hasStore = database || existsSync(join(data, "askfirst.db"));
  const follows = isDefault("policy") && hasStore && !isBeside;
  const isFirst = !follows && (await sight.needsFirstSight(file));
  const seesLater = isFirst && config !== undefined;
  if (isFirst && !seesLater) sight.recordFirstSight(file, await offeredTools(command, undefined));
  const store = follows
    ? {}
    : { policy: seesLater ? file : await loadWithWarnings(command), create: true };
  await withStore(
    command,
    async (core) => {
      const gate = gateOver(core);
      if ((await gate.admin({ tenant }).people()).length === 0) {
        const where = database ? "The store" : `The store in ${resolve(data)}`;
        const advice = 'Check --data, or run "askfirst init --email YOUR_EMAIL".';
        note(escapeHidden(`warning: ${where} has no people, so nobody can approve. ${advice}`));
      }
      const onFirstList = seesLater ? sight.firstSightOn(core, command) : undefined;
      return work(gate.agent(agent, { tenant }), onFirstList);
    },
    store,
  );
}
