import type { WordedReason } from "../../../src/actions/action.ts";
import { noteMoves } from "../app/steady.ts";
import { Notice, type Tone } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const tones: Partial<Record<WordedReason["code"], Tone>> = {
  drill_caught: "good",
  drill_missed: "bad",
  drill_expired: "neutral",
  drill_withdrawn: "neutral",
};

/** Only an action that has ended gives such a reason. */
export function wasDrill({ code }: WordedReason): boolean {
  return code in tones;
}

/** On a phone the vote is cast from a bar, with the outcome's place far down the page. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
  noteMoves();
}

export function DrillNotice({ reason }: { reason: WordedReason }) {
  return (
    <div ref={bringIntoView}>
      <Notice tone={tones[reason.code] ?? "neutral"} role="alert">
        <Text>{reason.message}</Text>
      </Notice>
    </div>
  );
}
