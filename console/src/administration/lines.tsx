import { Text } from "../ui/text.tsx";

/** Sentences that may quote a policy or its author. None is shortened. */
export function Lines({ lines }: { lines: readonly string[] }) {
  return (
    <ul className="listed lines">
      {[...lines.entries()].map(([at, line]) => (
        <li key={at}>
          <Text>{line}</Text>
        </li>
      ))}
    </ul>
  );
}
