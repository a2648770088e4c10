import { DEFAULT_INHERITED_ENV_VARS } from "@modelcontextprotocol/client/stdio";

/** What any program needs to find the machine's language, folders, screen, network and packages. */
const OF_MACHINE = new RegExp(
  `^(?:${[
    ...DEFAULT_INHERITED_ENV_VARS.map((name) => name.replace(/[()]/g, "\\$&")),
    "LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|TMP|TEMP|XDG_[A-Z]+_(?:HOME|DIRS?)",
    "DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|PLAYWRIGHT_BROWSERS_PATH|DOCKER_(?:HOST|CONTEXT)",
    "(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE",
    "NPM_CONFIG_(?:REGISTRY|CACHE|PREFIX)|(?:PIP|UV)_INDEX_URL|UV_DEFAULT_INDEX|JAVA_HOME",
  ].join("|")})$`,
  "i",
);

/**
 * A proxy's environment was meant for its one server. A gateway's holds the credentials of all of
 * its servers, so each gets only what its own entry names.
 */
export function environmentOf(
  own: Record<string, string> | undefined,
  inGateway: boolean,
): Record<string, string> {
  // The gate's key and database must not reach the program that is being guarded.
  const passes = (name: string) => (inGateway ? OF_MACHINE.test(name) : !/^ASKFIRST_/i.test(name));
  const inherited = Object.entries(process.env).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && passes(entry[0]),
  );
  return { ...Object.fromEntries(inherited), ...own };
}
