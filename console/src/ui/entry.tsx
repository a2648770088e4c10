import type { Entry } from "../../../src/operations/console-replies.ts";
import { useWords } from "../app/reader.ts";
import { Text } from "./text.tsx";

/** One entry of the audit log, as a line for people. An event with no words shows its name. */
export function EntryLine({ entry }: { entry: Entry }) {
  const { event, about, revisedSince, by, channel, group, text, code } = entry;
  const c = useWords("common");
  const w = useWords("events");
  const { inGroup } = useWords("groups");
  const faults: Record<string, string | undefined> = c.faults;
  const names: Record<string, string | undefined> = w.names;
  const channels: Record<string, string | undefined> = w.channels;
  return (
    <>
      <strong>{names[event] ?? event}</strong>{" "}
      {about && <Text>{`· ${revisedSince ? c.revisedTo(about) : about}`}</Text>}{" "}
      {by && (
        <span className="muted">
          <Text>
            {[c.by(by), channels[channel ?? ""], group && inGroup].filter(Boolean).join(" · ")}
          </Text>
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
