import { type Outcome, type Outcomes, outcomes } from "./shape.ts";

/** One outcome's part of a bar. Both ends are percentages of the chart's extent. */
export interface Segment {
  outcome: Outcome;
  start: number;
  size: number;
}

export function sumOf(counts: Outcomes): number {
  return outcomes.reduce((sum, outcome) => sum + counts[outcome], 0);
}

/** Stacks the outcomes in their usual order, where `extent` fills the chart. */
export function stack(counts: Outcomes, extent: number): Segment[] {
  let end = 0;
  return outcomes
    .filter((outcome) => counts[outcome] > 0)
    .map((outcome) => {
      const start = end;
      const size = (counts[outcome] / extent) * 100;
      end += size;
      return { outcome, start, size };
    });
}

/** A round number at or above `most` whose half is whole, for an axis with three marks. */
export function axisTop(most: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  const steps = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => Math.round(step * magnitude));
  return steps.find((top) => top >= most && top % 2 === 0) ?? 2;
}
