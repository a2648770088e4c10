/** From here up, JavaScript writes a number with an exponent, and every reader takes it as a float. */
const FIRST_EXPONENT_FORM = 1e21;

/**
 * Why a reader of doubles and a reader of exact integers would disagree about a JSON number, as it
 * is written or as it would be written again; undefined if they agree.
 */
export function numberProblem(written: string, exactIntegers = true): string | undefined {
  const value = Number(written);
  const size = Math.abs(value);
  if (size <= Number.MAX_SAFE_INTEGER || Number.isNaN(value)) return undefined;
  const shown = written.length > 40 ? `${written.slice(0, 40)}…` : written;
  if (size === Infinity) return `the number ${shown} is too large to be finite`;
  if (!exactIntegers) return undefined;
  if (size >= FIRST_EXPONENT_FORM && /[.eE]/.test(written)) return undefined;
  const exact = significantDigits(BigInt(value).toString());
  if (significantDigits(written) === exact && significantDigits(String(value)) === exact) {
    return undefined;
  }
  return (
    `the integer ${shown} cannot be held exactly ` +
    `(the safe limit is ${Number.MAX_SAFE_INTEGER}); send it as a string`
  );
}

function significantDigits(written: string): string {
  const mantissa = written.replace(/[eE].*/, "").replace(".", "");
  return /[1-9](?:\d*[1-9])?/.exec(mantissa)?.[0] ?? "";
}
