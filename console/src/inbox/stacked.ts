import { useSyncExternalStore } from "react";

const NARROWEST_REM = 56;
/** The sidebar, the margins, the tick and the link. */
const AROUND_REM = 26;
/** The `min-width` of a cell. */
const COLUMN_REM = 7.5;
/** No more fit in the page, however wide the window is. */
const MOST_COLUMNS = 7;

function onResize(notify: () => void) {
  addEventListener("resize", notify);
  return () => removeEventListener("resize", notify);
}

/** Whether this many columns would not fit, so that each row must list its values by name. */
export function useStacked(columns: number): boolean {
  const needed = Math.max(NARROWEST_REM, AROUND_REM + columns * COLUMN_REM);
  const narrow = useSyncExternalStore(onResize, () => matchMedia(`(width < ${needed}rem)`).matches);
  return narrow || columns > MOST_COLUMNS;
}
