import { join, resolve } from "node:path";
import {
  type AuthProvider,
  type FetchLike,
  type OAuthClientInformationMixed,
  type OAuthDiscoveryState,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { AskfirstError, messageOf } from "../../fault.ts";
import { makeDataFolder } from "../../files/data-folder.ts";
import { type FileMap, fileMapIn } from "../file-map.ts";
import { digestOf } from "./receipts.ts";

const PATIENCE_MS = 20_000;
/** With one of these the authorization server has ended the sign-in. Any other fault may pass. */
const ENDED = ["invalid_grant", "invalid_client", "unauthorized_client"];
const MOST_HIDDEN = 16;

/** All that a refresh needs, so that the server cannot later send the tokens somewhere else. */
export interface Session {
  discovery: OAuthDiscoveryState;
  client: OAuthClientInformationMixed;
  tokens: OAuthTokens;
}

/** The server turned a request away for want of a token, so the request had no effect. */
export class NotSignedIn extends AskfirstError {
  constructor(message: string) {
    super("unreachable", message);
  }
}

/** It carries none of the headers that are meant for the MCP server. */
export const authorizationFetch: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) });

/** The OAuth sign-in to one server, in a private file that every proxy on the data folder shares. */
export class SignIn implements AuthProvider {
  /** Without the query, which may hold a credential and often only picks tools. */
  readonly address: string;
  /** The latest tokens, to be masked in what the server says. */
  secrets: string[] = [];
  readonly #data: string;
  readonly #server: string;
  readonly #key: string;
  readonly #folder: string;
  readonly #files: FileMap<Session>;
  #sent: string | undefined;
  #refreshing: Promise<void> | undefined;

  constructor(url: URL, data: string, name?: string) {
    this.address = url.origin + url.pathname;
    this.#data = resolve(data);
    this.#server = name === undefined ? "The MCP server" : `The MCP server ${name}`;
    this.#key = digestOf(this.address);
    this.#folder = join(this.#data, "mcp", "sign-ins");
    this.#files = fileMapIn(this.#folder);
  }

  keep(session: Session): void {
    makeDataFolder(this.#data);
    this.#files.set(this.#key, session);
  }

  /** False if there was none. */
  forget(): boolean {
    const had = this.#files.get(this.#key) !== undefined;
    this.#files.delete(this.#key);
    return had;
  }

  /** Read for each request, so that a running proxy follows a sign-in, a refresh or a sign-out. */
  async token(): Promise<string | undefined> {
    const { access_token, refresh_token } = this.#files.get(this.#key)?.tokens ?? {};
    const all = [access_token ?? [], refresh_token ?? [], this.secrets].flat();
    this.secrets = [...new Set(all)].slice(0, MOST_HIDDEN);
    this.#sent = access_token;
    return access_token;
  }

  onUnauthorized(): Promise<void> {
    this.#refreshing ??= this.#refresh(this.#sent).finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  needed(): NotSignedIn {
    const command = `askfirst mcp-login ${shellWord(this.address)} --data ${shellWord(this.#data)}`;
    return new NotSignedIn(`${this.#server} needs a sign-in. A person can run \`${command}\`.`);
  }

  async #refresh(refused: string | undefined): Promise<void> {
    if (!this.#files.get(this.#key)) throw this.needed();
    let release: (() => Promise<void>) | undefined;
    try {
      // A refresh token that two processes spend looks stolen, and the whole sign-in is revoked.
      const { lock } = await import("proper-lockfile");
      const retries = { retries: 120, factor: 1, minTimeout: 250 };
      const options = { realpath: false, retries, onCompromised() {} };
      release = await lock(join(this.#folder, this.#key), options);
      const session = this.#files.get(this.#key);
      if (!session) throw this.needed();
      if (session.tokens.access_token === refused) this.keep(await this.#renewed(session));
    } catch (error) {
      if (error instanceof NotSignedIn) throw error;
      if (error instanceof OAuthError && ENDED.includes(error.code)) {
        this.forget();
        throw this.needed();
      }
      // The text of an OAuth error is the other side's, and may quote a token.
      const why = error instanceof OAuthError ? error.code : messageOf(error);
      throw new NotSignedIn(`${this.#server} needs a new token, which cannot be had now (${why}).`);
    } finally {
      await release?.().catch(() => {});
    }
  }

  async #renewed(session: Session): Promise<Session> {
    const { discovery, client, tokens } = session;
    if (!tokens.refresh_token) throw this.needed();
    const renewed = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      resource: discovery.resourceMetadata?.resource,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      fetchFn: authorizationFetch,
    });
    return { ...session, tokens: renewed };
  }
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
