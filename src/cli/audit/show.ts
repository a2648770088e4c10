import type { AuditRecord } from "../../audit/export-line.ts";
import type { ChainFailure } from "../../audit/verify.ts";
import { AskfirstError, badInput } from "../../fault.ts";
import { verifyExport } from "../../files/read-export.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { normalName } from "../../people/person.ts";
import { MASK } from "../../policy/masking.ts";
import { words } from "../../words/index.ts";
import { note } from "../output.ts";
import { type AccountOptions, accountPrinter } from "./evidence-view.ts";

/** The matching actions' entries are held in memory until the whole log has verified. */
const MOST_ACTIONS = 1000;

interface ShowOptions extends AccountOptions {
  checkpoint?: string[];
  keys?: string;
}

interface Story {
  tenant: string;
  action: string;
  records: AuditRecord[];
}

/** An edit can bring the value in late, so one reading finds the actions and a second gathers them. */
export async function showFromExport(file: string, what: string, options: ShowOptions) {
  if (file === "-") throw badInput("The export is read twice, so it must be a file.");
  const files = { checkpointFiles: options.checkpoint ?? [], keysFile: options.keys };
  const stories = new Map<string, Story>();
  const wanted = normalName(what);
  const searched = await verifyExport(file, files, (record) => {
    const { tenant, action } = record.entry;
    if (action === null || (action !== wanted && !names(payloadOf(record), wanted))) return;
    stories.set(keyOf(record), { tenant, action, records: [] });
    if (stories.size <= MOST_ACTIONS) return;
    throw badInput(
      `More than ${MOST_ACTIONS} actions match. Give an action's id or a rarer value.`,
    );
  });
  if (!searched.ok) return refuse(searched);

  const policies = new Map<string, JsonObject>();
  const report = await verifyExport(file, files, (record) => {
    stories.get(keyOf(record))?.records.push(record);
    if (record.entry.event !== "policy.activated") return;
    const { policy, document } = payloadOf(record);
    if (typeof policy === "string" && isJsonObject(document)) policies.set(policy, document);
  });
  if (!report.ok) return refuse(report);
  if (stories.size === 0) {
    const unseen = report.tenants.some(({ withheld }) => withheld > 0);
    const hint = unseen
      ? ' Payloads are withheld from it; "audit export --personal" has them.'
      : "";
    throw new AskfirstError("not_found", `No action in ${file} matches ${quote(what)}.${hint}`);
  }

  const print = accountPrinter(options);
  const { uncovered } = words[options.locale ?? "en"].pack;
  for (const story of stories.values()) {
    const covered = report.tenants.find(({ tenant }) => tenant === story.tenant)?.checkpointed ?? 0;
    const isCovered = story.records.every(({ entry }) => entry.seq <= covered);
    await print(story, policies, isCovered ? [] : [uncovered(covered)]);
  }
  note(
    `The log verifies. ${stories.size} ${stories.size === 1 ? "action matches" : "actions match"}.`,
  );
}

function refuse({ message }: ChainFailure): void {
  process.exitCode = 1;
  note(`The log does not verify. ${escapeHidden(message)}`);
}

/** One tenant's entries must never pass for those of another's action. */
function keyOf({ entry }: AuditRecord): string {
  return JSON.stringify([entry.tenant, entry.action]);
}

function payloadOf({ disclosure }: AuditRecord): JsonObject {
  return typeof disclosure === "string" ? {} : JSON.parse(disclosure.payload);
}

function names({ args, after, run, user }: JsonObject, wanted: string): boolean {
  const holds = (value: Json | undefined): boolean => {
    if (value === undefined || value === null || value === MASK) return false;
    if (typeof value === "object") return Object.values(value).some(holds);
    return normalName(String(value)) === wanted;
  };
  return [args, after, run, user].some(holds);
}
