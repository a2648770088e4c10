import { sendReport } from "../../client/report.ts";
import type { Json } from "../../json/value.ts";
import type { Report } from "../../operations/api.ts";
import { returnedIn } from "../content.ts";
import type { HookSetting } from "./before-call.ts";
import type { AfterCall } from "./event.ts";
import { type Claim, claimNames } from "./memory.ts";

type Ending = Omit<Report, "attempt">;

/** Reports how a call ended. What it printed or read is never stored. */
export async function afterCall(event: AfterCall, setting: HookSetting): Promise<void> {
  const report = (id: string, endingOf: (claim: Claim) => Ending) => {
    // The latest: an earlier call with the same id may have been declined without an event.
    const name = claimNames(setting.claims, event.session, id).open.at(-1);
    return name === undefined ? undefined : reportOn(name, endingOf);
  };
  const reportOn = async (name: string, endingOf: (claim: Claim) => Ending) => {
    const claim = setting.claims.get(name);
    if (!claim) return;
    // Forgotten first: if the report is lost, the end of the batch must not take it for a refusal.
    setting.claims.delete(name);
    await sendReport(await setting.api(), claim.action, {
      attempt: claim.attempt,
      returned: null,
      ...endingOf(claim),
    });
  };
  switch (event.name) {
    case "PostToolUse":
      return report(event.id, ({ vouches }) => ({
        outcome: "succeeded",
        ...(event.exitCode && { result: { exitCode: event.exitCode } }),
        returned: vouches || setting.isLocal ? returnedIn(event.response) : null,
      }));
    case "PostToolUseFailure":
      return report(event.id, (claim) =>
        event.noEffect ? { outcome: "failed" } : failure(event.error, claim),
      );
    case "Interrupt": {
      const [only, another] = interrupt(event.session, setting);
      // The event names no call. With several open, any of them may be the one that ran.
      if (event.declined && only && !another) await reportOn(only, () => ({ outcome: "failed" }));
      return;
    }
    case "PostToolBatch":
      for (const { id, response } of event.calls) {
        await report(id, (claim) => unreported(response, claim, setting.inProcess));
      }
  }
}

/** The claims that were open in the turn that has just ended. Each is counted in one turn only. */
function interrupt(session: string, { claims }: HookSetting): string[] {
  return [...claims.keys()].filter((name) => {
    const claim = claims.get(name);
    if (claim?.session !== session) return false;
    claims.set(name, { ...claim, session: undefined });
    return true;
  });
}

function failure(error: string, { harmless }: Claim): Ending {
  const exitCode = /^Exit code (\d+)/.exec(error)?.[1];
  // A command that exits with an error has run to its end, and its effects stand.
  if (exitCode) return { outcome: "succeeded", result: { exitCode: Number(exitCode) } };
  return { outcome: harmless ? "failed" : "unknown" };
}

/** How Claude Code words its own refusal of a call. */
const DECLINED =
  /requested permissions? to|(needs|requires) approval|has been denied|doesn't want to proceed/;

/**
 * A call that ran has had a hook of its own, so one that is still claimed was declined by Claude
 * Code. If that hook is a process, it may also have failed to start, so the words must agree.
 */
function unreported(response: Json, { harmless }: Claim, inProcess: boolean): Ending {
  const declined = inProcess || (typeof response === "string" && DECLINED.test(response));
  return { outcome: harmless || declined ? "failed" : "unknown" };
}
