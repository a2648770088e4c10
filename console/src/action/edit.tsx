import { useState } from "react";
import type { Json } from "../../../src/json/value.ts";
import { changesBetween } from "../../../src/messages/changes.ts";
import { visible } from "../../../src/messages/visible.ts";
import type { EditPreview, OpenedRevision, Part } from "../../../src/operations/console-replies.ts";
import { pathText } from "../../../src/policy/field.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { call } from "../app/server.ts";
import { Field, Select } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { useAcceptance } from "./accept.tsx";
import { Signals } from "./background.tsx";
import { Diff } from "./diff.tsx";
import { controlFor, readText, textOf, withValue } from "./form.ts";
import { LONGEST_REASON } from "./refuse.tsx";
import { AlsoEnds } from "./reject.tsx";
import { valueAt } from "./value.tsx";

const LONGEST_LINE = 80;

interface EditProps {
  opened: OpenedRevision;
  send(body: object): Promise<unknown>;
  onClose(): void;
}

/** Two steps: the form, then the difference and the verdict that the gate would give it. */
export function EditDialog({ opened: { action, args: parts }, send, onClose }: EditProps) {
  const w = useWords("deciding");
  const { locale } = useFormat();
  // Only what was typed in is read back, so every other value stays exactly as it is.
  const [typed, setTyped] = useState<Record<number, string>>({});
  const [tried, setTried] = useState(false);
  const [reason, setReason] = useState("");
  const [verdict, setVerdict] = useState<EditPreview>();
  const acceptance = useAcceptance(verdict?.acceptance);

  let args: Json | undefined = action.args;
  const fields = parts.map((part, at) => {
    const before = valueAt(action.args, part.location);
    const text = typed[at];
    const read =
      text === undefined ? { value: before, part } : readText(part, before, text, locale);
    if (text !== undefined && "value" in read) args = withValue(args, part.location, read.value);
    return { part, at, before, read, text: text ?? textOf(part, before, locale) };
  });
  const valid = fields.every(({ read }) => "value" in read);

  async function confirm({ ends }: EditPreview) {
    try {
      return await send({ args, reason, accept: acceptance.typed, seen: ends.seen });
    } catch (error) {
      // What else it ends, or what must be typed, may have changed. The first fault is shown.
      await preview().catch(() => {});
      throw error;
    }
  }

  if (verdict) {
    const after = {
      value: args,
      parts: fields.flatMap(({ read }) => ("part" in read ? read.part : [])),
    };
    const zeroed = fields.filter(
      ({ read, before }) => "value" in read && read.value === 0 && before !== 0,
    );
    const { quorum, rolesDropped, votesDropped } = verdict;
    const warnings = [
      ...zeroed.map(({ part }) => w.zeroed(pathText(part.location).slice(0, LONGEST_LINE))),
      quorum.after < quorum.before && w.fewerPeople(quorum.before, quorum.after),
      rolesDropped.length > 0 && w.rolesDropped(rolesDropped.join(", ")),
      votesDropped.length > 0 && w.votesDropped(votesDropped.join(", ")),
    ].filter((warning) => warning !== false);
    return (
      <FormDialog
        key="verdict"
        wide
        title={w.checkEdit}
        submit={verdict.effect === "others" ? w.sendEdit : w.approveEdit}
        back={() => setVerdict(undefined)}
        onClose={onClose}
        send={async () => (acceptance.check() ? confirm(verdict) : "stay")}
      >
        <p className="restated">
          <Text>{verdict.summary}</Text>
        </p>
        <Diff before={{ value: action.args, parts }} after={after} />
        {warnings.length > 0 && (
          <Notice tone="warn" role="alert">
            {warnings.map((warning) => (
              <p key={warning}>
                <Text>{warning}</Text>
              </p>
            ))}
          </Notice>
        )}
        <Notice tone={verdict.effect === "approves" ? "good" : "info"}>
          <strong>{w.effects[verdict.effect](verdict.needed)}</strong>
          {verdict.effect !== "approves" && (
            <p>
              <Text>{verdict.basis}</Text>
            </p>
          )}
          {verdict.factsDropped && <p>{w.factsDropped}</p>}
        </Notice>
        <AlsoEnds ends={verdict.ends} />
        <Signals signals={verdict.signals} />
        <Field label={w.editNote} maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
        {acceptance.field}
      </FormDialog>
    );
  }

  async function preview() {
    setTried(true);
    const body = { revision: action.revision, args };
    if (valid) setVerdict(await call("previewEdit", action.id, body));
    return "stay";
  }
  return (
    <FormDialog
      key="form"
      wide
      title={w.edit}
      submit={w.reviewEdit}
      ready={!valid || changesBetween(action.args, args).length > 0}
      onClose={onClose}
      send={preview}
    >
      {fields.map(({ part, at, before, read, text }) => (
        <PartField
          key={at}
          {...{ part, before, text }}
          problem={tried && "problem" in read ? w.amountProblems[read.problem] : undefined}
          onChange={(next) => setTyped({ ...typed, [at]: next })}
        />
      ))}
    </FormDialog>
  );
}

interface PartFieldProps {
  part: Part;
  before: Json | undefined;
  text: string;
  problem: string | undefined;
  onChange(text: string): void;
}

function PartField({ part, before, text, problem, onChange }: PartFieldProps) {
  const w = useWords("deciding");
  const a = useWords("action");
  const control = controlFor(part, before);
  const name = visible(pathText(part.location).slice(0, LONGEST_LINE)) || "JSON";
  const label = part.money ? `${name} (${part.money.currency})` : name;
  if (control === "boolean") {
    const unset = part.optional ? [["", a.empty] as const] : [];
    return (
      <Select
        label={label}
        value={text}
        onChange={onChange}
        options={[...unset, ["true", a.yes], ["false", a.no]]}
      />
    );
  }
  const prose =
    typeof before === "string" && (before.length > LONGEST_LINE || /[\r\n]/.test(before));
  const unseen = visible(text, { multiline: true }) !== text;
  const hints = [
    part.optional && w.optional,
    part.secret && w.secretHint,
    control === "lines" && w.onePerLine,
    control === "json" && "JSON",
    unseen && w.hasUnseen,
  ];
  return (
    <Field
      {...{ label, problem, onChange }}
      value={text}
      hint={hints.filter(Boolean).join(" · ")}
      lines={prose || control === "lines" || control === "json" ? 7 : undefined}
      inputMode={control === "money" ? "decimal" : "text"}
      validationBehavior="aria"
    />
  );
}
