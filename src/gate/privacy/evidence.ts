import { z } from "zod";
import { check, identifier } from "../../actions/inputs.ts";
import type { Reason } from "../../actions/reason.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { signCheckpoint } from "../../audit/checkpoint.ts";
import { type Disclosure, exportLine } from "../../audit/export-line.ts";
import {
  type DecisionPart,
  type Header,
  PACK_FORMAT,
  type Part,
  partLine,
} from "../../audit/pack.ts";
import { keyEvents } from "../../audit/signatures.ts";
import { AskfirstError } from "../../fault.ts";
import { randomToken } from "../../grants/random.ts";
import { inOwnTerms } from "../../messages/appeal-rules.ts";
import { listedBy } from "../../messages/listed-subjects.ts";
import { isoTime } from "../../messages/view.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import { normalName } from "../../people/person.ts";
import { compilePolicy } from "../../policy/compile/compile.ts";
import { MASK } from "../../policy/masking.ts";
import type { Policy } from "../../policy/policy.ts";
import { excerptFor, isShared } from "../../policy/tenant-view.ts";
import { readEntries, readHead, type StoredEntry } from "../../store/audit-log.ts";
import { readEveryAction } from "../../store/erasure.ts";
import type { Core } from "../core.ts";
import { disclosureOf, isImpersonalReason, namesSomeone, wholeOf } from "./disclosure.ts";
import { findOthers, partiesOf, policiesOf, proseOf, writtenIn } from "./evidence-others.ts";
import { findTraces } from "./find.ts";

const APPEAL_COMMANDS = ["appeal", "answer-appeal"];

const subjectInput = z.strictObject({
  subject: identifier.refine((text) => normalName(text) !== "", "must not be blank"),
  /** Also disclose the subject's entries, and the policies, that name someone else too. */
  shared: z.boolean().optional(),
});

const periodInput = z
  .strictObject({
    /** Decisions proposed from this moment, and before `until`. */
    since: z.date(),
    until: z.date(),
    /** Also disclose personal data: arguments, users, people's addresses and their words. */
    personal: z.boolean().optional(),
  })
  .refine(({ since, until }) => since < until, { error: "must be after since", path: ["until"] });

export type EvidenceInput = z.input<typeof subjectInput> | z.input<typeof periodInput>;

/** What one pack holds. */
interface Selection {
  scope: Header["scope"];
  /** For the log, which must not learn the subject's name again. */
  details: Record<string, string | boolean | undefined>;
  includes(action: ActionRecord): boolean;
  personal: boolean;
  withholds(action: ActionRecord, policy: Policy, entry: StoredEntry): boolean;
  mayShow(value: unknown, policy: Policy): boolean;
  mayShowPolicy(policy: Policy): boolean;
}

/** A hold or a freeze repeats what a person wrote about another action, and perhaps another subject. */
function isRelayed(reason: Reason | string | undefined): boolean {
  if (typeof reason !== "object") return false;
  return (reason.code === "held" || reason.code === "frozen") && reason.text !== undefined;
}

/** Such a reason holds only the policy's words. */
function isByRule(value: unknown): boolean {
  return ["rule", "tool_decision"].includes(Object(value).code);
}

function ofPeriod({ since, until, personal = false }: z.output<typeof periodInput>): Selection {
  const scope = { since: isoTime(+since), until: isoTime(+until) };
  return {
    scope,
    details: { ...scope, personal },
    includes: ({ createdAt }) => createdAt >= +since && createdAt < +until,
    personal,
    withholds: () => false,
    mayShow: (value, policy) =>
      personal || isImpersonalReason(value) || (isByRule(value) && !namesSomeone(policy)),
    mayShowPolicy: (policy) => personal || !namesSomeone(policy),
  };
}

async function ofSubject(
  core: Core,
  tenant: string,
  { subject: given, shared = false }: z.output<typeof subjectInput>,
): Promise<Selection> {
  const traces = await findTraces(core, tenant, given);
  const { name, mark, forms } = traces.subject;
  const namesOthers = shared ? () => false : await findOthers(core, tenant, traces);
  const isOther = (party: string) => !shared && !forms.includes(party);
  return {
    scope: { subject: name },
    details: { subject: mark, shared },
    includes: ({ id }) => traces.own.has(id),
    personal: true,
    withholds(action, policy, entry) {
      const written = writtenIn(entry);
      const { command, reason } = JSON.parse(entry.payload ?? "{}");
      const isOwnAppeal = action.appeal?.requester === name && APPEAL_COMMANDS.includes(command);
      // Words about a shared action may be about the other party without naming them.
      const hasOthers = partiesOf(action, policy.tools.get(action.tool)).some(isOther);
      const withheld = namesOthers(written) || (hasOthers && written.length > 0 && !isOwnAppeal);
      return withheld || (!shared && isRelayed(reason));
    },
    mayShow: (value) => !namesOthers(value),
    mayShowPolicy: (policy) => !listedBy(policy).some(isOther) && !namesOthers(proseOf(policy)),
  };
}

/** The lines of an evidence pack. The log records that it was made before the first is given. */
export async function* evidencePack(
  core: Core,
  actor: Actor,
  given: EvidenceInput,
): AsyncGenerator<string> {
  const { database, keyring, now } = core;
  const { tenant } = actor;
  if (!seesTenant(actor)) {
    throw new AskfirstError("forbidden", "An evidence pack needs the admin or auditor role.");
  }
  await core.records.tenants(tenant);
  // Dated before the head is read, so that no older checkpoint can reach further than the pack.
  const madeAt = now();
  // The head comes first, so that everything in the pack was there when others were looked for.
  const head = await readHead(database, tenant);
  const selection =
    "subject" in given
      ? await ofSubject(core, tenant, check(subjectInput, given))
      : ofPeriod(check(periodInput, given));
  const pack = randomToken();
  const details = { ...selection.details, pack, upTo: head.seq };
  await core.write({
    actor,
    name: "evidence",
    run: ({ draft }) => draft.note({ event: "evidence.exported", actor, details }),
  });

  const key = keyring.signingKey("checkpoint");
  let parts = 0;
  const signed = (part: Part, after: number) => partLine(part, { pack, part: parts++, after }, key);
  const checkpoint = signCheckpoint(tenant, head, madeAt, key);
  const { scope } = selection;
  yield signed({ kind: "header", format: PACK_FORMAT, tenant, scope, checkpoint }, 0);

  const actions = readEveryAction(database, tenant);
  const packer = new Packer(core, selection, head.seq);
  let next = await actions.next();
  for await (const entry of readEntries(database, tenant)) {
    if (entry.seq > head.seq) break;
    // An action's number is that of its first entry, so the two walks keep step.
    for (; !next.done && next.value.seq <= entry.seq; next = await actions.next()) {
      if (next.value.drill || !selection.includes(next.value)) continue;
      for await (const part of packer.partsOf(next.value)) yield signed(part, entry.seq - 1);
    }
    const isKey = keyEvents.includes(entry.event);
    yield exportLine(entry, isKey ? wholeOf(entry) : packer.take(entry.seq));
  }
  yield signed({ kind: "end" }, head.seq);
}

/** Holds what a signed line has promised until its entry comes, so that the two always agree. */
class Packer {
  readonly #promised = new Map<number, Disclosure>();
  readonly #policies = new Set<string>();
  readonly #core: Core;
  readonly #selection: Selection;
  readonly #lastSeq: number;

  constructor(core: Core, selection: Selection, lastSeq: number) {
    this.#core = core;
    this.#selection = selection;
    this.#lastSeq = lastSeq;
  }

  async *partsOf(action: ActionRecord): AsyncGenerator<Part> {
    const { policies } = this.#core;
    const all = await this.#core.records.entriesOf(action);
    const entries = all.filter(({ seq }) => seq <= this.#lastSeq);
    for (const hash of policiesOf(action, entries)) {
      if (this.#policies.has(hash)) continue;
      this.#policies.add(hash);
      const whole = await policies.read(hash);
      const isPart = isShared(whole, action.tenant);
      const own = isPart ? compilePolicy(excerptFor(whole, action.tenant)) : whole;
      const shown = this.#selection.mayShowPolicy(own) ? own.document : undefined;
      yield { kind: "policy", hash, ...(isPart ? { excerpt: shown } : { document: shown }) };
    }

    const policy = await policies.read(action.policy);
    const audience = { personal: this.#selection.personal, oneTenant: true };
    const listed: DecisionPart["entries"] = [];
    for (const entry of entries) {
      const disclosure = this.#selection.withholds(action, policy, entry)
        ? "withheld"
        : await disclosureOf(policies, entry, audience);
      this.#promised.set(entry.seq, disclosure);
      listed.push([entry.seq, typeof disclosure === "string" ? disclosure : "disclosed"]);
    }
    const stated = listed[0]?.[1] === "withheld" ? this.#statedOf(entries[0], policy) : undefined;
    yield { kind: "decision", action: action.id, entries: listed, stated };
  }

  /** Someone else's entry is withheld even if it is erased, which would say something of them. */
  take(seq: number): Disclosure {
    const disclosure = this.#promised.get(seq) ?? "withheld";
    this.#promised.delete(seq);
    return disclosure;
  }

  #statedOf(proposal: StoredEntry | undefined, policy: Policy): DecisionPart["stated"] {
    const { tool, reason } = JSON.parse(proposal?.payload ?? "{}");
    const mayShow = (value: unknown) => this.#selection.mayShow(value, policy);
    const own = reason && inOwnTerms(reason, policy.tools.get(tool));
    const bare = isRelayed(reason) ? { code: reason.code } : own;
    // The name of an undeclared tool is a model's text.
    const name = policy.tools.has(tool) || mayShow(tool) ? tool : MASK;
    return { tool: name, policy: policy.hash, reason: mayShow(bare) ? bare : undefined };
  }
}
