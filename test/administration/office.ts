import { coreOf } from "../../src/gate/gate.ts";
import { deskPolicy, openDesk } from "../support/desk.ts";

/** The desk's policy under `administration`, after `change`. */
export function administered(change = (_document) => {}) {
  return deskPolicy((document) => {
    document.administration = { approvers: "admin", quorum: 1 };
    change(document);
  });
}

export const withLimit = (max) =>
  administered((document) => {
    document.tools.refund.rules[0].if.amount.max = max;
    document.budgets["per-customer"].amount = max;
  });

/** A desk with two admins, of whom `eva` is also in finance. */
export async function openOffice(options = {}) {
  const desk = await openDesk({ policy: administered(), warn() {}, ...options });
  const { gate } = desk;
  const eva = await gate.person("eva@example.com", ["admin", "finance"]);
  const max = await gate.person("max@example.com", ["admin"]);
  return {
    ...desk,
    eva,
    max,
    core: coreOf(gate),
    put: (policy, who = eva, more = {}) => who.putPolicy({ document: policy.document, ...more }),
    activeHash: async () => (await gate.policy()).hash,
    rolesOf: async (email) => (await max.people()).find((each) => each.email === email)?.roles,
  };
}
