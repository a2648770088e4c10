import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import { badInput } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import { authorizationFetch, type Session } from "./sign-in.ts";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export interface AuthorizeOptions {
  /** A client that was registered by hand. Without one, askfirst registers itself. */
  client?: Session["client"] | undefined;
  scope?: string | undefined;
  /** Where the browser comes back to, on loopback. Default: any free port. */
  port?: number | undefined;
  /** Gives the person the page at which to sign in. */
  show(page: URL): void;
  signal: AbortSignal;
}

/** Takes a person through OAuth's code flow for one MCP server. */
export async function authorize(serverUrl: URL, options: AuthorizeOptions): Promise<Session> {
  requirePrivate(serverUrl);
  const state = randomUUID();
  const callback = await listenForCallback(state, options.port);
  const session: Partial<Session> = { client: options.client };
  let verifier = "";
  let page: URL | undefined;
  const provider: OAuthClientProvider = {
    redirectUrl: callback.url,
    clientMetadata: {
      client_name: "askfirst",
      redirect_uris: [callback.url],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state,
    clientInformation: () => session.client,
    saveClientInformation: (client) => void Object.assign(session, { client }),
    discoveryState: () => session.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(session, { discovery }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(session, { tokens }),
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    redirectToAuthorization(given) {
      page = given;
    },
  };
  try {
    const { resourceMetadataUrl, scope: wanted } = await challengeOf(serverUrl);
    const scope = options.scope ?? wanted;
    const request = { serverUrl, resourceMetadataUrl, scope, fetchFn: authorizationFetch };
    await auth(provider, request);
    if (!page) throw new Error("The server named no page at which to sign in.");
    requirePrivate(page);
    options.show(page);
    const answer = await callback.answer(options.signal);
    const authorizationCode = answer.get("code");
    if (!authorizationCode) {
      throw new Error(`The sign-in was refused: ${quote(answer.get("error") ?? "no code")}.`);
    }
    await auth(provider, { ...request, authorizationCode, iss: answer.get("iss") ?? undefined });
  } finally {
    callback.close();
  }
  const { discovery, client, tokens } = session;
  if (!discovery || !client || !tokens) throw new Error("The server gave no token.");
  return { discovery, client, tokens };
}

function requirePrivate({ protocol, hostname, host }: URL): void {
  if (protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname))) return;
  throw badInput(`A sign-in needs https://, which ${quote(`${protocol}//${host}`)} is not.`);
}

/** A server that turns a request away says where its authorization server is described. */
async function challengeOf(serverUrl: URL) {
  const response = await authorizationFetch(serverUrl, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

async function listenForCallback(state: string, port = 0) {
  const events = new EventEmitter();
  const server = createServer((request, response) => {
    const answer = new URLSearchParams(request.url?.split("?").slice(1).join("?"));
    // Any page can send a browser here. Only the authorization server was told the state.
    const isOurs = answer.get("state") === state;
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" });
    const text = isOurs ? "Go back to the terminal." : "This is not the sign-in that is waiting.";
    response.end(text, () => isOurs && events.emit("answer", answer));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`,
    answer: async (signal: AbortSignal): Promise<URLSearchParams> =>
      (await once(events, "answer", { signal }))[0],
    close: () => server.close().closeAllConnections(),
  };
}
