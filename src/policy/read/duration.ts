const day = 86_400_000;

const units = new Map(
  Object.entries({
    "ms millisecond milliseconds": 1,
    "s sec secs second seconds": 1000,
    "m min mins minute minutes": 60_000,
    "h hr hrs hour hours": 3_600_000,
    "d day days": day,
    "w week weeks": 7 * day,
  }).flatMap(([names, ms]) => names.split(" ").map((name) => [name, ms])),
);

/** A hundred years, which keeps every deadline a valid date. */
const longest = 36_500 * day;

/**
 * Milliseconds in `4h`, `4 hours`, `1.5d` or `1h 30m`. Undefined for what could be misread: a bare
 * number, `1M` (minute or month) and `1.000s` (one or a thousand).
 */
export function parseDuration(text: string): number | undefined {
  const written = text.trim();
  const part = /(\d+(?:\.\d{1,2})?)\s*([a-z]+)\s*/iy;
  let total = 0;
  do {
    const [, count, name = ""] = part.exec(written) ?? [];
    const unit = units.get(name.toLowerCase());
    if (unit === undefined || name === "M") return undefined;
    total += Number(count) * unit;
  } while (part.lastIndex < written.length);
  return total <= longest ? Math.round(total) : undefined;
}
