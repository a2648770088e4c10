const iso =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** 1973 to 2286. Seconds and milliseconds in that span cannot be taken for each other. */
const [firstSecond, lastSecond] = [1e8, 1e10];

/**
 * Epoch milliseconds, from ISO 8601 (UTC unless it has an offset) or from epoch seconds or
 * milliseconds. Undefined for anything else, such as 01/02/2026.
 */
export function readTime(written: string | number): number | undefined {
  const text = String(written).trim();
  if (/^\d+(?:\.\d+)?$/.test(text)) {
    const number = Number(text);
    const seconds = number < lastSecond ? number : number / 1000;
    return seconds >= firstSecond && seconds < lastSecond ? Math.round(seconds * 1000) : undefined;
  }
  const [, date, time = "00:00", zone = "Z"] = iso.exec(text) ?? [];
  // Date turns 30 February into a day in March.
  if (date === undefined || new Date(date).getUTCDate() !== Number(date.slice(8))) return undefined;
  const offset = /^[+-]/.test(zone)
    ? `${zone.slice(0, 3)}:${zone.slice(3).slice(-2) || "00"}`
    : "Z";
  const at = Date.parse(`${date}T${time.replace(",", ".")}${offset}`);
  return Number.isNaN(at) ? undefined : at;
}
