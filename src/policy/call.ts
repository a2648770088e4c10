import type { Json, JsonObject } from "../json/value.ts";
import type { Key } from "./origins/keys.ts";

/** What a call's run has been told, and has read. */
export interface Origins {
  untrusted: boolean;
  private: boolean;
  /** The user's request is known, and nothing has been forgotten. */
  complete: boolean;
  /** `user`, and the names that the value is vouched for under. Undefined if that is not known. */
  sourcesOf(key: Key): readonly string[] | undefined;
}

/** Everything that a decision may depend on, apart from the policy and the budgets' use. */
export interface Call {
  tenant: string;
  agent: string;
  tool: string;
  args: Json;
  run?: string | undefined;
  /** The person the agent acts for, in normal form. */
  user?: string | undefined;
  /** That person's roles, from the gate's directory. */
  userRoles: readonly string[];
  facts?: JsonObject | undefined;
  /** An edit changed the target, so the facts are gone and a required one is not missed. */
  factsDropped?: boolean | undefined;
  /** Whether `user`, `facts` and `schema` came from the host's code. If not, they only tighten. */
  attested: boolean;
  confidence?: number | undefined;
  irreversible?: boolean | undefined;
  /** The tool host's own JSON Schema. It counts if attested and the policy gives the tool none. */
  schema?: JsonObject | undefined;
  /**
   * The answer to each of the call's lookups, by its key. For a path these are the real paths that
   * it may mean, and an allow rule needs all of them to pass. A path with no entry cannot be read.
   */
  paths?: ReadonlyMap<string, readonly string[]> | undefined;
  /** Without these the run is untrusted and private, and no value comes from anywhere. */
  origins?: Origins | undefined;
  /** Real paths of the gate's own policy, data and hook settings. */
  protectedPaths: readonly string[];
}
