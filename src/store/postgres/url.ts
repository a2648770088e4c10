import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type pg from "pg";
import { type AskfirstError, badInput, messageOf } from "../../fault.ts";
import { quote } from "../../json/quote.ts";

/** The parameters of libpq that mean the same here, each with the variable that stands in for it. */
const variables = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  fallback_application_name: undefined,
  connect_timeout: "PGCONNECT_TIMEOUT",
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: undefined,
  sslcrl: "PGSSLCRL",
  sslnegotiation: "PGSSLNEGOTIATION",
  channel_binding: "PGCHANNELBINDING",
  gssencmode: "PGGSSENCMODE",
  target_session_attrs: "PGTARGETSESSIONATTRS",
} as const;

/** The first of each is the default. */
const choices = {
  sslmode: ["prefer", "disable", "allow", "require", "verify-ca", "verify-full"],
  sslnegotiation: ["postgres", "direct"],
  channel_binding: ["prefer", "disable"],
  gssencmode: ["prefer", "disable"],
  target_session_attrs: ["any", "read-write", "primary"],
} as const;

/** With these, `psql` would reach another server, or check more of it. */
const UNSUPPORTED_VARIABLES = ["PGSERVICE", "PGHOSTADDR", "PGREQUIREAUTH", "PGREQUIREPEER"];

const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];
const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^/?]*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;

type Name = keyof typeof variables;
type Parameters = { [Key in Name]?: string | undefined };

export interface Connection {
  /** The ways to connect, in the order in which `psql` would try them. */
  attempts: pg.ClientConfig[];
  /** What the server must be. */
  session: (typeof choices.target_session_attrs)[number];
}

/** Reads a URL as libpq does, or refuses it. It may hold a password, so no message repeats it. */
export function readUrl(url: string, env: NodeJS.ProcessEnv = process.env): Connection {
  const given = parametersIn(url);
  for (const [name, variable] of Object.entries(variables)) {
    if (isName(name) && variable) given[name] ||= env[variable] || undefined;
  }
  const variable = UNSUPPORTED_VARIABLES.find((name) => env[name]);
  if (variable) throw refusal(`${variable} is set, which psql follows and askfirst cannot`);
  if (given.host?.includes(",") || given.port?.includes(",")) throw severalHosts();
  choice(given, "gssencmode");

  const port = wholeNumber(given, "port") ?? 5432;
  const host =
    given.host ??
    SOCKET_FOLDERS.find((folder) => existsSync(join(folder, `.s.PGSQL.${port}`))) ??
    "localhost";
  const config = {
    host,
    port,
    database: given.dbname,
    user: given.user,
    password: given.password,
    options: given.options,
    application_name: given.application_name,
    fallback_application_name: given.fallback_application_name ?? "askfirst",
    connectionTimeoutMillis: (wholeNumber(given, "connect_timeout") ?? 10) * 1000,
    enableChannelBinding: choice(given, "channel_binding") === "prefer",
    sslnegotiation: choice(given, "sslnegotiation"),
  };
  const transports = host.startsWith("/") ? [false] : transportsOf(given, host);
  return {
    attempts: transports.map((ssl) => ({ ...config, ssl })),
    session: choice(given, "target_session_attrs"),
  };
}

function parametersIn(url: string): Parameters {
  const [, login = "", address = "", dbname = "", query = ""] = URL_PARTS.exec(url) ?? [];
  if (address.includes(",")) throw severalHosts();
  const [user = "", ...password] = login.split(":");
  const [, bracketed, plain = "", port = ""] =
    /^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$/s.exec(address) ?? [];
  const given: Parameters = {
    user: decoded(user),
    password: decoded(password.join(":")),
    host: decoded(bracketed ?? plain),
    port,
    dbname: decoded(dbname),
  };
  for (const pair of query.split("&").filter(Boolean)) {
    // URL libraries write a space as +. Between switches, libpq's literal + could mean nothing.
    const spaced = pair.startsWith("options=") ? pair.replace(/(?<=-c)\+|\+(?=-)/g, " ") : pair;
    const [name = "", ...rest] = spaced.split("=").map(decoded);
    const value = rest.join("=");
    if (name === "ssl" && value === "true") given.sslmode = "require";
    else if (isName(name)) given[name] = value;
    else {
      const shown = /^\w{1,40}$/.test(name) && rest.length > 0 ? quote(name) : "that was given";
      const known = Object.keys(variables).join(", ");
      throw refusal(
        `askfirst cannot follow the parameter ${shown} as psql would. It takes ${known}`,
      );
    }
  }
  return given;
}

function transportsOf(given: Parameters, host: string): (ConnectionOptions | false)[] {
  const trustsSystem = given.sslrootcert === "system";
  const mode = trustsSystem && !given.sslmode ? "verify-full" : choice(given, "sslmode");
  if (trustsSystem && mode !== "verify-full") {
    throw refusal("sslrootcert=system needs sslmode=verify-full");
  }
  if (mode === "disable") return [false];
  const ca = trustsSystem ? undefined : fileOf(given, "sslrootcert", "root.crt");
  if (mode === "verify-ca" && !ca) throw refusal("sslmode=verify-ca needs sslrootcert");
  const cert = fileOf(given, "sslcert", "postgresql.crt");
  const tls: ConnectionOptions = {
    // Node checks the certificate against this name, which the driver omits for an IP address.
    host,
    ca,
    crl: ca && fileOf(given, "sslcrl", "root.crl"),
    cert,
    key: cert && fileOf(given, "sslkey", "postgresql.key"),
    passphrase: given.sslpassword,
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  if (mode === "prefer") return [tls, false];
  return mode === "allow" ? [false, tls] : [tls];
}

function fileOf(given: Parameters, name: Name, usual: string): string | undefined {
  const file = given[name] ?? join(homedir(), ".postgresql", usual);
  if (given[name] === undefined && !existsSync(file)) return undefined;
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw refusal(`cannot read ${name}: ${messageOf(error)}`);
  }
}

function choice<Key extends keyof typeof choices>(
  given: Parameters,
  name: Key,
): (typeof choices)[Key][number] {
  const allowed: readonly (typeof choices)[Key][number][] = choices[name];
  const chosen = allowed.find((value) => value === (given[name] ?? allowed[0]));
  if (chosen) return chosen;
  throw refusal(
    `askfirst cannot follow that ${name} as psql would. It takes ${allowed.join(", ")}`,
  );
}

function wholeNumber(given: Parameters, name: Name): number | undefined {
  const text = given[name];
  if (text === undefined) return undefined;
  if (/^\d{1,5}$/.test(text)) return Number(text);
  throw refusal(`${name} must be a whole number. In a password, write / as %2F and ? as %3F`);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw refusal("the URL has a % that starts no escape. Write it as %25");
  }
}

function isName(name: string): name is Name {
  return Object.hasOwn(variables, name);
}

function severalHosts(): AskfirstError {
  return refusal(
    "psql would try several hosts in turn, which askfirst cannot. Give one name that leads to the primary",
  );
}

function refusal(why: string): AskfirstError {
  return badInput(`database: ${why}.`);
}
