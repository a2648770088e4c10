import { diffWordsWithSpace } from "diff";
import type { Json } from "../../../src/json/value.ts";
import { type Change, changesBetween } from "../../../src/messages/changes.ts";
import type { Part } from "../../../src/operations/console-replies.ts";
import { type Location, pathText } from "../../../src/policy/field.ts";
import { useWords } from "../app/reader.ts";
import { LongText, Text } from "../ui/text.tsx";
import { Pair, Value } from "./value.tsx";

const PROSE = { shortest: 60, longest: 20_000 };

export interface Side {
  value: Json | undefined;
  /** Types for its values, by their location within `value`. */
  parts: readonly Part[];
}

export function Diff({ before, after }: { before: Side; after: Side }) {
  const w = useWords("action");
  const changes = changesBetween(before.value, after.value);
  if (changes.length === 0) return <p className="muted">{w.noDifference}</p>;
  const shown = ({ parts }: Side, location: Location, value: Json | undefined) => {
    const typed = parts.find((part) => JSON.stringify(part.location) === JSON.stringify(location));
    return (
      <Value
        part={typed ?? { location, type: typeof value === "string" ? "string" : "json" }}
        value={value}
      />
    );
  };
  return (
    <dl className="pairs">
      {changes.map((change) => (
        <Pair
          key={JSON.stringify(change.location)}
          name={<LongText>{pathText(change.location) || w.value}</LongText>}
        >
          {proseDiff(change) ?? (
            <div className="change">
              <div className="before">
                <small>{w.before}</small>
                {shown(before, change.location, change.before)}
              </div>
              <div className="after">
                <small>{w.after}</small>
                {shown(after, change.location, change.after)}
              </div>
            </div>
          )}
        </Pair>
      ))}
    </dl>
  );
}

/** Word by word, for text that is too long to compare by eye and short enough to compare at once. */
function proseDiff({ before, after }: Change) {
  if (typeof before !== "string" || typeof after !== "string" || /^\S*$|@/.test(after.slice(0, 40)))
    return undefined;
  const length = Math.max(before.length, after.length);
  const isBrief = length < PROSE.shortest && !(before + after).includes("\n");
  if (isBrief || length > PROSE.longest) return undefined;
  const pieces = diffWordsWithSpace(before, after, { maxEditLength: 300 });
  if (!pieces) return undefined;
  return (
    <div className="long">
      {[...pieces.entries()].map(([at, { added, removed, value }]) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        return (
          <Tag key={at}>
            <Text>{value}</Text>
          </Tag>
        );
      })}
    </div>
  );
}
