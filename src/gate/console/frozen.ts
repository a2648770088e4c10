import type { ActionRecord } from "../../actions/record.ts";
import { readFreezes } from "../../store/actions.ts";
import { keyedHash } from "../context.ts";
import type { Viewer } from "./rows.ts";

/** A test for whether a freeze that is now in force covers an action. */
export async function frozenNow({ core, actor }: Viewer) {
  const freezes = await readFreezes(core.database, actor.tenant);
  const runHashOf = ({ runMark, run = "" }: ActionRecord) =>
    runMark ?? keyedHash(core.keyring, actor.tenant, ["run", run]);
  return (record: ActionRecord): boolean =>
    freezes.some(
      ({ agent = record.agent, run = record.run, runMark }) =>
        agent === record.agent &&
        (runMark === undefined ? run === record.run : runMark === runHashOf(record)),
    );
}
