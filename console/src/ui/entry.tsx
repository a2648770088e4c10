import type { Entry } from "../../../src/operations/console-replies.ts";
import { useWords } from "../app/reader.ts";
import { Text } from "./text.tsx";

/** One entry of the audit log, as a line for people. An event with no words shows its name. */
export function EntryLine({ entry: { event, by, channel, text, code } }: { entry: Entry }) {
  const w = useWords("events");
  const faults: Record<string, string | undefined> = useWords("common").faults;
  const names: Record<string, string | undefined> = w.names;
  const channels: Record<string, string | undefined> = w.channels;
  return (
    <>
      <strong>{names[event] ?? event}</strong>{" "}
      {by && (
        <span className="muted">
          <Text>{[by, channels[channel ?? ""]].filter(Boolean).join(" · ")}</Text>
        </span>
      )}
      {code && <span className="said">{faults[code] ?? code}</span>}
      {text && (
        <q className="said">
          <Text>{text}</Text>
        </q>
      )}
    </>
  );
}
