import { Repeat } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Action } from "../../../src/actions/action.ts";
import type { StandingInput } from "../../../src/actions/inputs.ts";
import { readAmount } from "../../../src/messages/amount.ts";
import type { StandingOffer } from "../../../src/operations/api.ts";
import type { ActionStatus } from "../../../src/operations/console-replies.ts";
import { toMajor, toMinor } from "../../../src/policy/money.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { Button, Choices, Field, Select } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const HOUR = 3600;
const DURATIONS = [HOUR / 4, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 24 * HOUR];
const USUAL_CALLS = 10;

export function Offer({ offer, onPress }: { offer: StandingOffer; onPress(): void }) {
  const w = useWords("standing");
  return (
    <div className="offer">
      <p>
        <strong>{w.offer}</strong>
        <small>
          <Text>{offer.covers}</Text>
        </small>
      </p>
      <Button icon={Repeat} onPress={onPress}>
        {w.give}…
      </Button>
    </div>
  );
}

/** Says that a call ran on a standing approval, whose giver never saw it. */
export function Covered({ action: { basis } }: { action: Action }) {
  const w = useWords("standing");
  if (basis.code !== "standing") return null;
  return (
    <Notice tone="info">
      <strong>{w.noVote}</strong> <Text>{basis.message}</Text>{" "}
      <Link href="/standing">{w.seeAll}</Link>
    </Notice>
  );
}

/** Says that the approval of this call was a standing one too. */
export function Stands({ status: { timeline } }: { status: ActionStatus }) {
  const w = useWords("standing");
  if (!timeline.some(({ event }) => event === "standing.given")) return null;
  return (
    <Notice tone="info" role="status">
      {w.wasGiven} <Link href="/standing">{w.seeAll}</Link>
    </Notice>
  );
}

interface StandingProps {
  offer: StandingOffer;
  summary: string;
  send(terms: StandingInput): Promise<unknown>;
  onClose(): void;
  /** What the approval itself needs, such as a typed acceptance. */
  children: ReactNode;
}

export function StandingDialog({ offer, summary, send, onClose, children }: StandingProps) {
  const w = useWords("standing");
  const format = useFormat();
  const [scope, setScope] = useState(offer.for[0] ?? "agent");
  const [until, setUntil] = useState(String(Math.min(HOUR, offer.until)));
  const [calls, setCalls] = useState(String(Math.min(USUAL_CALLS, offer.calls)));
  const [tried, setTried] = useState(false);
  const amount = useAmountLimit(offer, tried);
  const durations = [...DURATIONS.filter((seconds) => seconds < offer.until), offer.until];
  const count = /^\s*\d+\s*$/.test(calls) ? Number(calls) : 0;
  const counts = count >= 1 && count <= offer.calls;

  async function give() {
    setTried(true);
    if (!counts || !amount.ready) return "stay";
    return send({ for: scope, until: Number(until), calls: count, amount: amount.major });
  }
  return (
    <FormDialog title={w.give} submit={w.give} send={give} onClose={onClose}>
      <p className="restated">
        <Text>{summary}</Text>
      </p>
      <p>
        <Text>{offer.covers}</Text>
        <small>{w.unseen}</small>
      </p>
      <Choices
        label={w.where}
        value={scope}
        onChange={setScope}
        options={offer.for.map((each) => [each, w.scopes[each]])}
      />
      <Select
        label={w.until}
        value={until}
        onChange={setUntil}
        options={durations.map((seconds) => [String(seconds), format.duration(seconds * 1000)])}
      />
      <Field
        label={w.calls}
        hint={w.upTo(format.count(offer.calls))}
        inputMode="numeric"
        validationBehavior="aria"
        value={calls}
        onChange={setCalls}
        problem={tried && !counts ? w.outOfRange(format.count(offer.calls)) : undefined}
      />
      {amount.field}
      {children}
    </FormDialog>
  );
}

/** It starts empty: how much may go unseen is for the person to say. */
function useAmountLimit({ amount, currency }: StandingOffer, tried: boolean) {
  const w = useWords("standing");
  const { amountProblems } = useWords("deciding");
  const format = useFormat();
  const [typed, setTyped] = useState("");
  if (amount === undefined || !currency) return { ready: true };
  const most = { minor: Number(toMinor(amount, currency)), currency };
  const minor = readAmount(typed, format.locale, currency);
  const tooMuch = Number(minor) > most.minor ? w.tooMuch(format.money(most)) : undefined;
  const problem = typeof minor === "string" ? amountProblems[minor] : tooMuch;
  const field = (
    <Field
      label={w.amount}
      hint={w.upTo(format.money(most))}
      inputMode="decimal"
      validationBehavior="aria"
      value={typed}
      onChange={setTyped}
      problem={tried ? problem : undefined}
    />
  );
  const major = typeof minor === "number" ? Number(toMajor({ minor, currency })) : undefined;
  return { ready: !problem, major, field };
}
