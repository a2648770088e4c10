import type { Scalar } from "../../policy/rule.ts";
import { type Axis, frequencies, isOrdered, type Point } from "./axes.ts";

/** What a rule lets through on one axis. */
export type Bound =
  | { kind: "absent" }
  | { kind: "range"; min: number; max: number }
  | { kind: "set"; values: readonly Scalar[] };

/** A bound for each axis, or none where the rule leaves it open. */
export type Region = readonly (Bound | undefined)[];

/** A value that people saw fewer times than this is no routine. */
const FEWEST_OF_A_VALUE = 5;
const MOST_VALUES = 10;
/** An optional axis is bounded only if that keeps this share of the calls. Free text does not. */
const WORTH_BOUNDING = 0.8;

export function contains(region: Region, point: Point): boolean {
  return region.every((bound, index) => !bound || admits(bound, point[index]));
}

function admits(bound: Bound, values: Point[number]): boolean {
  if (values === undefined) return true;
  if (values === null) return false;
  if (bound.kind === "absent" || values.length === 0) {
    return bound.kind === "absent" && values.length === 0;
  }
  return values.every((value) =>
    bound.kind === "set"
      ? bound.values.includes(value)
      : Number(value) >= bound.min && Number(value) <= bound.max,
  );
}

/** The smallest region around as many approved calls as can be had without any refused one. */
export function tightestRegion(
  axes: readonly Axis[],
  approved: readonly Point[],
  refused: readonly Point[],
): Region | undefined {
  for (let inside = approved; inside.length > 0; ) {
    const region = axes.map((axis, index) => boundOn(axis, inside, index));
    const kept = inside.filter((point) => contains(region, point));
    const intruder = refused.find((point) => contains(region, point));
    if (kept.length < inside.length) inside = kept;
    else if (intruder) inside = cheapestCut(region, inside, intruder);
    else return region;
  }
  return undefined;
}

/** The axis that a rule must bound, and on which that alone leaves out the most calls. */
export function mostScattered(axes: readonly Axis[], points: readonly Point[]) {
  const counted = axes.flatMap((axis, index) => {
    const bound = axis.required && boundOn(axis, points, index);
    return bound ? [{ axis, kept: points.filter((p) => admits(bound, p[index])).length }] : [];
  });
  return counted.sort((a, b) => a.kept - b.kept)[0];
}

/** The largest value, but for a few that stand far above all others. */
function usualTop(points: readonly Point[], index: number): number {
  const falling = points
    .flatMap((point) => point[index] ?? [])
    .map(Number)
    .sort((a, b) => b - a);
  const common = falling[FEWEST_OF_A_VALUE - 1] ?? Infinity;
  return falling.find((value) => value <= common + Math.abs(common)) ?? 0;
}

function boundOn(axis: Axis, points: readonly Point[], index: number): Bound | undefined {
  if (points.every((point) => point[index]?.length === 0)) return { kind: "absent" };
  const seen = frequencies(points, index);
  const numbers = seen.map(([value]) => Number(value)).sort((a, b) => a - b);
  const values = seen
    .filter(([value, count]) => count >= FEWEST_OF_A_VALUE && !axis.isTooWide?.(value))
    .slice(0, axis.test === "currency" ? 1 : MOST_VALUES)
    .map(([value]) => value);
  // A rule can set no least count.
  const min = axis.test === "maxCount" ? 1 : (numbers[0] ?? 0);
  const bound: Bound = isOrdered(axis)
    ? { kind: "range", min, max: usualTop(points, index) }
    : { kind: "set", values: values.sort() };
  const kept = points.filter((point) => admits(bound, point[index])).length;
  const without = points.filter((point) => point[index]?.length === 0).length;
  if (axis.required && without > kept) return { kind: "absent" };
  return axis.required || kept >= points.length * WORTH_BOUNDING ? bound : undefined;
}

/**
 * The most calls that stay if one bound is drawn in to leave the refused call out. A range loses
 * its top only: that a small call was refused is no reason to trust the larger ones.
 */
function cheapestCut(region: Region, points: readonly Point[], refused: Point): Point[] {
  const cuts = region.flatMap((bound, index) =>
    (refused[index] ?? []).map((value) =>
      points.filter((point) => {
        const own = point[index] ?? [];
        if (bound?.kind === "range") return own.every((each) => each < value);
        return bound?.kind === "set" && !own.includes(value);
      }),
    ),
  );
  const shrinking = cuts.filter((cut) => cut.length < points.length);
  return shrinking.sort((a, b) => b.length - a.length)[0] ?? [];
}
