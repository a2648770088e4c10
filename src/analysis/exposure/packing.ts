/** One limit: `uses[i]` units for each unit of variable `i`, and at most `capacity` in all. */
export interface Constraint {
  uses: readonly bigint[];
  capacity: bigint;
}

/**
 * The most that the sum of `gains[i] * x[i]` can be within the constraints, rounded down, or
 * undefined if nothing bounds it. No number may be negative.
 *
 * This is the simplex method in whole numbers: a rounding error here could understate a bound.
 */
export function mostPacked(
  gains: readonly bigint[],
  constraints: readonly Constraint[],
): bigint | undefined {
  const slacks = (own: number) => constraints.map((_, index) => (index === own ? 1n : 0n));
  // Each row is an equation: the variables, the slacks, the objective and the right-hand side.
  const rows = constraints.map(({ uses, capacity }, index) => ({
    basic: gains.length + index,
    cells: [...uses, ...slacks(index), 0n, capacity],
  }));
  let objective = [...gains.map((gain) => -gain), ...slacks(-1), 1n, 0n];

  for (;;) {
    // Taking the first column, and the lowest variable among tied rows, rules out cycling.
    const column = objective.findIndex((cell) => cell < 0n);
    if (column < 0) return cell(objective, -1) / cell(objective, -2);
    let pivot: (typeof rows)[number] | undefined;
    for (const row of rows) {
      if (cell(row.cells, column) <= 0n) continue;
      const order = pivot ? compareRatios(row.cells, pivot.cells, column) : -1n;
      if (order < 0n || (order === 0n && row.basic < (pivot?.basic ?? 0))) pivot = row;
    }
    if (!pivot) return undefined;
    for (const row of rows) {
      if (row !== pivot) row.cells = eliminate(row.cells, pivot.cells, column);
    }
    objective = eliminate(objective, pivot.cells, column);
    pivot.basic = column;
  }
}

function cell(row: readonly bigint[], index: number): bigint {
  return row.at(index) ?? 0n;
}

function compareRatios(a: readonly bigint[], b: readonly bigint[], column: number): bigint {
  return cell(a, -1) * cell(b, column) - cell(b, -1) * cell(a, column);
}

function eliminate(row: bigint[], pivot: readonly bigint[], column: number): bigint[] {
  const [factor, scale] = [cell(row, column), cell(pivot, column)];
  if (factor === 0n) return row;
  const combined = row.map((value, index) => value * scale - cell(pivot, index) * factor);
  const common = combined.reduce(divisor, 0n);
  return common > 1n ? combined.map((value) => value / common) : combined;
}

function divisor(a: bigint, b: bigint): bigint {
  return b === 0n ? (a < 0n ? -a : a) : divisor(b, a % b);
}
