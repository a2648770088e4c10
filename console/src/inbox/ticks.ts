import type { Row } from "../../../src/operations/console-replies.ts";
import { useAddress } from "../app/address.ts";

/** A tick holds the revision that was seen, so a row that changes is no longer ticked. */
const tickOf = ({ id, revision }: Row) => `${id}.${revision}`;

export function mayTick({ obstacle }: Row): boolean {
  return obstacle !== "no_role" && obstacle !== "acted_for" && obstacle !== "author";
}

export function useTicks(shown: readonly Row[]) {
  const [written, write] = useAddress("hash", "ticked");
  const ticks = new Set(written.split(" ").filter(Boolean));
  const idOf = (tick: string) => tick.slice(0, tick.lastIndexOf("."));
  const ids = new Set([...ticks].map(idOf));
  const has = (row: Row) => ticks.has(tickOf(row));
  return {
    has,
    rows: shown.filter(has),
    changed: shown.filter((row) => ids.has(row.id) && !has(row)),
    set(rows: readonly Row[], ticked: boolean) {
      const others = [...ticks].filter((tick) => !rows.some(({ id }) => id === idOf(tick)));
      write([...others, ...(ticked ? rows.map(tickOf) : [])].join(" "));
    },
    clear: () => write(""),
  };
}

export type Ticks = ReturnType<typeof useTicks>;
