import type { Action } from "../actions/action.ts";
import type { Gate } from "../gate/gate.ts";
import type { Proposal } from "../operations/api.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const HISTORY_MS = 29 * DAY;
export const COLLEAGUE = "colleague@shop.example";

const small = [8.9, 12.5, 19.99, 24, 14.9, 32, 9.5, 45, 27.8, 18, 38.4];
const large = [89.9, 149, 432.18, 64.5, 579, 219, 118.7, 499];

/** A made-up month of refunds, run through the real gate, so that signals have a past to go on. */
export async function liveThroughAMonth(gate: Gate, goBack: (ms: number) => void): Promise<void> {
  await gate.admin().addPerson({ email: COLLEAGUE, roles: ["finance", "support-lead"] });
  await gate.admin().createKey({ name: "support-bot", roles: ["agent", "executor", "attest"] });
  const colleague = gate.reviewer(await gate.token(COLLEAGUE));
  const agent = gate.agent("support-bot");
  let count = 0;

  type Review = (action: Action) => Promise<Action>;
  const approve: Review = ({ id, revision }) => colleague.approve(id, { revision });
  const reject =
    (reason: string): Review =>
    ({ id, revision }) =>
      colleague.reject(id, { revision, reason });

  async function play(
    ago: number,
    proposal: Proposal,
    review = approve,
    outcome: "succeeded" | "unknown" = "succeeded",
  ) {
    const attempt = `past-${++count}`;
    goBack(ago);
    let action: Action = await agent.propose({ ...proposal, run: `T-${count}` }, attempt);
    if (action.state === "pending") {
      goBack(ago - (2 + ((count * 7) % 23)) * MINUTE);
      action = await review(action);
    }
    if (action.state !== "approved") return;
    await agent.claim(action.id, { attempt });
    await agent.report(action.id, { attempt, outcome });
  }
  const refund = (customer: string, amount: number, paid = amount): Proposal => ({
    tool: "issue_refund",
    args: { customer, amount },
    facts: { paid },
  });

  for (let day = 28; day >= 0; day--) {
    const at = (hours: number) => day * DAY + hours * HOUR + ((count * 13) % 25) * MINUTE;
    await play(at(9), refund(`c_${100 + count}`, small[count % small.length] ?? 0));
    for (let ask = 0; ask < (day * 5) % 3; ask++) {
      await play(at(8 - ask), refund(`c_${100 + count}`, large[count % large.length] ?? 0));
    }
    if (day === 21) await play(at(6), refund("c_88", 9.5, 64.5));
    if (day === 6)
      await play(at(6), refund("c_66", 240, 19.99), reject("This is more than the customer paid."));
    if (day % 9 === 4)
      await play(
        at(5),
        refund(`c_${100 + count}`, 129),
        reject("The parcel has not come back yet."),
      );
    await play(at(2), refund(`c_${100 + count}`, small[count % small.length] ?? 0));
  }
  await play(HOUR, refund("c_31", 74.9), approve, "unknown");
}
