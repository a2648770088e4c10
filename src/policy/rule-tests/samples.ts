import { typeOf } from "../argument-types/index.ts";
import type { Scalar, Subject } from "../rule.ts";
import type { Sample } from "./test.ts";

/** A value like this one, in the same domain or folder, that is another for each `n`. */
export function another(value: Scalar, n: number): Scalar {
  if (n === 0 || typeof value === "boolean") return value;
  if (typeof value === "number") return value + n;
  if (/^[^@/]+@/.test(value)) return value.replace("@", `-${n}@`);
  // An id keeps its form where it can, since a schema may hold it to one.
  const digits = /\d{1,12}$/.exec(value)?.[0];
  if (digits === undefined) return `${value}-${n}`;
  return value.slice(0, -digits.length) + String(Number(digits) + n).padStart(digits.length, "0");
}

/** A value that no policy names. */
export const stranger = (subject: Subject): Scalar => typeOf(subject).sample(7);

/** A stranger that is not the call's own value. */
export function otherThan(current: Scalar, subject: Subject): Scalar {
  if (typeof current === "boolean") return !current;
  return stranger(subject) === current ? another(current, 1) : stranger(subject);
}

export const alone = (values: readonly Scalar[]): Sample[] => values.map((value) => [value]);

/** Each value alone and, where there can be several, beside the call's own. */
export function alsoAmong(values: readonly Scalar[], { many }: Subject, current: Scalar): Sample[] {
  return [...alone(values), ...(many ? values.map((value) => [current, value]) : [])];
}
