import { useState } from "react";
import { LARGEST_GROUP } from "../../../src/actions/group.ts";
import type { GroupOutcome } from "../../../src/actions/group-view.ts";
import type { Row } from "../../../src/operations/console-replies.ts";
import { RejectDialog } from "../action/reject.tsx";
import { useKeys } from "../app/keys.ts";
import { useWords } from "../app/reader.ts";
import { call } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { Text } from "../ui/text.tsx";
import { ApproveDialog } from "./approve.tsx";
import { useTotals } from "./group.tsx";
import { type Group, type Line, mayJoin } from "./groups.ts";
import type { Ticks } from "./ticks.ts";

/** What the last decision on several rows came to. */
export type Report = { approval: GroupOutcome } | { unrejected: number };

interface SelectionProps {
  groups: readonly Group[];
  ticks: Ticks;
  open(id: string): void;
  onReport(report: Report): void;
}

/** The bar for the ticked rows. Any can be rejected together, but approved only a group at a time. */
export function Selection({ groups, ticks, open, onReport }: SelectionProps) {
  const w = useWords("lists");
  const g = useWords("groups");
  const totals = useTotals();
  const [rejecting, setRejecting] = useState<readonly Row[]>();
  const [approving, setApproving] = useState<readonly Line[]>();
  const approvable = groups
    .filter((group) => group.length > 1)
    .map((group) => group.filter(ticks.has))
    .filter((ticked) => ticked.some(mayJoin));
  const [first] = approvable;
  const any = ticks.rows.length > 0;
  useKeys({
    a: first && (() => setApproving(first)),
    r: any ? () => setRejecting(ticks.rows) : undefined,
  });

  async function reject(body: object) {
    const { skipped, drill } = await call("rejectMany", body);
    ticks.set(rejecting ?? [], false);
    onReport({ unrejected: skipped });
    // Whoever decides a drill is told, on its own page.
    if (drill) open(drill);
  }
  return (
    <>
      {any && (
        <div className="selection">
          <p>
            <strong>{w.selected(ticks.rows.length)}</strong>
            <small>{totals(ticks.rows)}</small>
          </p>
          <Button look="quiet" onPress={ticks.clear}>
            {w.clear}
          </Button>
          <Button look={first ? "wary" : "danger"} onPress={() => setRejecting(ticks.rows)}>
            {w.rejectSelected}
          </Button>
          {approvable.map((ticked) => (
            <Button key={ticked[0]?.id} look="primary" onPress={() => setApproving(ticked)}>
              {g.approve(Math.min(ticked.filter(mayJoin).length, LARGEST_GROUP))}…
              {approvable.length > 1 && (
                <Text>{g.name(ticked[0]?.tool ?? "", ticked[0]?.run ?? "")}</Text>
              )}
            </Button>
          ))}
        </div>
      )}
      {rejecting && (
        <RejectDialog
          title={w.rejectMany(rejecting.length)}
          rows={rejecting}
          send={reject}
          onClose={() => setRejecting(undefined)}
        />
      )}
      {approving && (
        <ApproveDialog
          ticked={approving}
          elsewhere={
            ticks.rows.filter(({ id }) => !approving.some((line) => line.id === id)).length
          }
          onDone={(sent, approval) => {
            ticks.set(sent, false);
            onReport({ approval });
          }}
          onClose={() => setApproving(undefined)}
        />
      )}
    </>
  );
}
