import { useState } from "react";
import { type Acceptance, accepts } from "../../../src/messages/acceptance.ts";
import { readAmount } from "../../../src/messages/amount.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { Field } from "../ui/controls.tsx";

/** The field in which a person types what they accept. With nothing to accept, it is ready. */
export function useAcceptance(acceptance: Acceptance | null | undefined) {
  const w = useWords("deciding");
  const format = useFormat();
  const [typed, setTyped] = useState("");
  const [tried, setTried] = useState(false);
  const ready = !acceptance || accepts(acceptance, typed, format.locale);
  const isAmount = acceptance?.kind === "amount";
  const ambiguous =
    isAmount && readAmount(typed, format.locale, acceptance.amount.currency) === "ambiguous";
  const field = acceptance && (
    <Field
      autoFocus
      label={w.typeIt[acceptance.kind]}
      hint={isAmount ? format.money(acceptance.amount) : acceptance.text}
      inputMode={isAmount ? "decimal" : "text"}
      validationBehavior="aria"
      value={typed}
      onChange={(text) => {
        setTyped(text);
        setTried(false);
      }}
      problem={tried && !ready ? (ambiguous ? w.amountProblems.ambiguous : w.mismatch) : undefined}
    />
  );
  /** Whether it is accepted. If not, the field says why. */
  function check(): boolean {
    setTried(true);
    return ready;
  }
  return { typed, field, check };
}
