import { fakeClock } from "../../src/testing/index.ts";
import { deskPolicy, openDesk } from "../support/desk.ts";

export const MARIA = "maria@client.example";
export const PIA = "pia@example.com";

export function appealsPolicy(change = (_document) => {}) {
  return deskPolicy((document) => {
    document.appeals = { approvers: "privacy", within: "15d" };
    document.tenants.loja.appeals = { within: "5d" };
    document.tools.refund.rules.push({
      name: "too-much",
      if: { amount: { above: 9000 } },
      then: "block",
    });
    change(document);
  });
}

/** The tests' desk, with Pia to answer appeals. */
export async function openAppealsDesk(options = {}) {
  const clock = fakeClock("2030-03-04T14:00:00Z");
  const desk = await openDesk({ policy: appealsPolicy(), clock, ...options });
  const pia = await desk.gate.person(PIA, ["privacy"]);
  return {
    ...desk,
    pia,
    appeal: ({ id }, more = {}) =>
      desk.bot.fileAppeal(id, { requester: MARIA, reason: "I was charged twice.", ...more }),
    answer: ({ id }, who = pia, outcome = "overturned") =>
      who.answerAppeal(id, { outcome, reason: "The statement shows both charges." }),
  };
}

export async function linesOf(pack) {
  const lines = [];
  for await (const line of pack) lines.push(line);
  return lines;
}
