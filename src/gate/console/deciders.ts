import type { ActionRecord } from "../../actions/record.ts";
import type { Row } from "../../operations/console-replies.ts";
import type { Core } from "../core.ts";

/** A vote that came before a rejection decided nothing, so it is not named. */
export async function decidersOf(core: Core, record: ActionRecord): Promise<Row["decided"]> {
  const { state, basis, ending, votes, approvedAt } = record;
  if (state === "rejected") {
    const by = await core.records.rejecterOf(record);
    const how = ending?.code === "changes_requested" ? "sentBack" : "rejected";
    return by === undefined ? undefined : { how, by: [by] };
  }
  if (approvedAt === undefined) return undefined;
  if (basis.code === "standing") return { how: "covered", by: [basis.by] };
  return votes.length > 0 ? { how: "approved", by: votes.map(({ email }) => email) } : undefined;
}
