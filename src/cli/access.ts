import { type Command, Option } from "commander";
import { check } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { quote } from "../json/quote.ts";
import type { Api } from "../operations/api.ts";
import { DEFAULT_TENANT, operator } from "../people/actor.ts";
import { digestOf } from "../people/credential.ts";
import { label } from "../people/inputs.ts";
import { withStore } from "./store.ts";

interface AccessOptions {
  token?: string;
  url?: string;
  tenant?: string;
  override?: string;
}

export interface Access {
  /** The command is a person's own act, so the store's operator cannot stand in. */
  personal?: boolean;
  /** On the local store, a reviewer's token in the environment does not take away its rights. */
  administers?: boolean;
  create?: boolean;
}

export function tenantOption(): Option {
  return new Option("--tenant <name>", `the tenant (default: "${DEFAULT_TENANT}")`).argParser(
    (name) => check(label, name, "--tenant"),
  );
}

/** Adds the options that say which gate a command reaches, and as whom. */
export function withAccessOptions(command: Command): Command {
  return command
    .addOption(new Option("--token <token>", "your own token").env("ASKFIRST_TOKEN"))
    .addOption(new Option("--url <url>", "a remote gate").env("ASKFIRST_URL"))
    .addOption(tenantOption());
}

/** Works on the gate as the token's holder or, on the local store without one, as its operator. */
export async function withApi<Result>(
  command: Command,
  work: (api: Api) => Promise<Result>,
  access: Access = {},
): Promise<Result> {
  const { tenant, override, token: written } = command.opts<AccessOptions>();
  const url = remoteUrl(command);
  const ambient = command.getOptionValueSource("token") === "env";
  const token = access.administers && ambient && !url ? undefined : written?.trim();
  if (!token) {
    if (url || access.personal || (written !== undefined && !ambient)) throw noToken();
    const asOwner = async (core: Core) => {
      const owner = operator(tenant ?? DEFAULT_TENANT, "cli");
      return work(core.api({ ...owner, override, runBy: await personAt(command, core) }));
    };
    return withStore(command, asOwner, { create: access.create });
  }
  if (override !== undefined) {
    const message = "Only the owner of the data folder can override. Leave out --url and --token.";
    throw new AskfirstError("forbidden", message);
  }

  const workInTenant = async (api: Api) => {
    if (tenant !== undefined && (await api.whoami()).tenant !== tenant) {
      throw new AskfirstError("invalid_request", `The token is not of tenant ${quote(tenant)}.`);
    }
    return work(api);
  };
  if (url) {
    const { connect } = await import("../client/index.ts");
    return workInTenant(connect({ url, key: token }));
  }
  return withStore(command, async (core) =>
    workInTenant(core.api(await core.authenticate(token, "cli"))),
  );
}

/** Whoever has their token in the environment is the author of what they ask for as the operator. */
export async function personAt(command: Command, core: Core): Promise<string | undefined> {
  const { token } = command.opts<AccessOptions>();
  const found = token ? await core.credential(digestOf(token.trim())) : undefined;
  return found?.person?.id;
}

/** A store named on the command line beats a URL left in the environment. */
function remoteUrl(command: Command): string | undefined {
  const typed = (name: string) => command.getOptionValueSourceWithGlobals(name) === "cli";
  const local = typed("data") || typed("database");
  const { url } = command.opts<AccessOptions>();
  if (typed("url") && !url) throw new AskfirstError("invalid_request", "--url must not be empty.");
  if (typed("url") && local) {
    throw new AskfirstError("invalid_request", "Give either --url or a local store, not both.");
  }
  return local ? undefined : url || undefined;
}

function noToken(): AskfirstError {
  return new AskfirstError(
    "unauthorized",
    'This needs your own token: set ASKFIRST_TOKEN or pass --token. "askfirst people token EMAIL" issues one.',
  );
}
