import { visible } from "../../../src/messages/visible.ts";
import type { OpenedRevision } from "../../../src/operations/console-replies.ts";
import { pathText } from "../../../src/policy/field.ts";
import { useWords } from "../app/reader.ts";
import { CopyButton } from "../ui/controls.tsx";
import { asText, valueAt } from "./value.tsx";

const BODIES = ["body", "text", "html", "message", "content"];
const MOST_BUTTONS = 8;
const LONGEST_NAME = 40;

/** Copies each value exactly, since it is pasted where a label or an escape would be sent along. */
export function CopyDraft({ opened: { action, args } }: { opened: OpenedRevision }) {
  const w = useWords("action");
  const values = args.flatMap(({ location, secret, type }) => {
    const value = valueAt(action.args, location);
    if (secret || value === undefined || value === null) return [];
    const text = type === "email" ? [value].flat().join(", ") : asText(value);
    return { name: pathText(location), text };
  });
  const [longest] = values.toSorted((a, b) => b.text.length - a.text.length);
  const body = values.find(({ name }) => BODIES.includes(name)) ?? longest;
  if (!body) return null;
  const others = values.filter((value) => value !== body).slice(0, MOST_BUTTONS);
  return (
    <div className="suggestions">
      <CopyButton label={w.copyDraft} text={body.text} />
      {others.map(({ name, text }) => (
        <CopyButton
          key={name}
          label={w.copyValue(visible(name.slice(0, LONGEST_NAME)))}
          text={text}
        />
      ))}
    </div>
  );
}
