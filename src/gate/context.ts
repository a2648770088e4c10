import type { Context } from "../actions/context.ts";
import { observedOf } from "../actions/observe.ts";
import type { ActionRecord } from "../actions/record.ts";
import { lookUpIn } from "../files/look-up.ts";
import type { Keyring } from "../grants/keyring.ts";
import { randomToken } from "../grants/random.ts";
import { signGrant } from "../grants/sign.ts";
import { readerFor } from "../messages/reader.ts";
import { wordReason } from "../messages/reason.ts";
import type { Actor } from "../people/actor.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Transaction } from "../store/database.ts";
import { StoreDraft } from "../store/draft.ts";
import { noPolicy } from "../store/policies.ts";
import { words } from "../words/index.ts";
import { changeKind } from "./changes/kinds.ts";
import type { Core } from "./core.ts";

const ISSUER = "askfirst";

export function keyedHash(keyring: Keyring, tenant: string, parts: readonly string[]): string {
  return keyring.keyedHash(JSON.stringify([tenant, ...parts]));
}

/** The time comes first, so that new rows sit together in every index. */
function newId(prefix: string, now: number): string {
  const random = randomToken().slice(0, 16).replace(/[-_]/g, "0").toLowerCase();
  return `${prefix}_${now.toString(36).padStart(8, "0")}${random}`;
}

/** Starts a draft of the actor's tenant, with all else that a command may touch. */
export function openContext(
  core: Core,
  tx: Transaction,
  actor: Actor,
  now: number,
): Context & { draft: StoreDraft } {
  const { keyring, policies, lastCommits } = core;
  const { maxPending, cwd, protect } = core.settings;
  const { tenant } = actor;
  const hashOf = (...parts: readonly string[]) => keyedHash(keyring, tenant, parts);
  const subjectHashOf = (text: string) => hashOf("subject", text);
  const toolOf = (action: ActionRecord) => toolFor(policies.peek(tx, action.policy), action);
  const draft = new StoreDraft(tx, {
    tenant,
    now,
    lastCommits,
    subjectHashOf,
    toolOf,
    sealer: keyring,
  });
  const active = () => {
    const setting = draft.setting("policy");
    if (!setting) throw noPolicy();
    return setting;
  };
  const policy = () => policies.peek(tx, active().hash);

  function grantSigner(action: ActionRecord): () => string {
    const { id, tool, revision, args, basis, expiresAt = now } = action;
    const audience = policy().tools.get(tool)?.audience ?? tool;
    const key = keyring.signingKey("grant");
    const fields = {
      issuer: ISSUER,
      audience,
      action: id,
      tenant,
      tool,
      revision,
      args,
      now,
      expiresAt,
      observed: observedOf(action),
      standing: basis.code === "standing" ? { id: basis.approval, by: basis.by } : undefined,
    };
    let grant: string | undefined;
    return () => (grant ??= signGrant(fields, key));
  }

  return {
    draft,
    actor,
    now,
    dryRun: undefined,
    pretendsPasskeys: core.pretendsPasskeys,
    maxPending,
    cwd,
    policy,
    policyByHash: (hash) => policies.peek(tx, hash),
    administration: () => draft.setting("policy") && policy().administration,
    learnPolicy: (hash, document) => policies.learn(hash, document),
    changeKind,
    protectedPaths: () => [...protect, ...active().files],
    lookUpIn: (folder) => lookUpIn({ cwd: folder, isSecret: policy().isSecret, side: "gate" }),
    refusalsFor(person) {
      const { locale } = readerFor(person, policy());
      const say = words[locale].refusals;
      const site = core.publicUrl ?? core.announcedUrl;
      return {
        ...say,
        blocked: (reason) => wordReason(reason, locale),
        needsPasskey: (id) => say.needsPasskey(site && `${site}/actions/${id}`),
        uneditable: words[locale].changes.uneditable,
      };
    },
    keyedHash: hashOf,
    newId: (prefix) => newId(prefix, now),
    newSalt: randomToken,
    grantSigner,
    grant(claim, action) {
      const sign = grantSigner(action);
      draft.atCommit(() => {
        claim.grant = sign();
      });
    },
  };
}
