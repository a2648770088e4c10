import { type Commands, commands } from "./commands.ts";
import { type Domains, domains } from "./domains.ts";
import { type From, from } from "./from.ts";
import { equals, has, type Identity, notIn, oneOf } from "./identity.ts";
import { type Matches, matches } from "./matches.ts";
import { type MaxCount, maxCount } from "./max-count.ts";
import { type Order, order } from "./order.ts";
import { type Present, present } from "./present.ts";
import { type Ref, ref } from "./ref.ts";
import { missingWhere, type SqlTest, statement, tables } from "./sql.ts";
import type { RuleTest } from "./test.ts";
import { type Under, under } from "./under.ts";

export type Test =
  | Identity
  | Order
  | MaxCount
  | Present
  | Matches
  | Domains
  | Under
  | Commands
  | SqlTest
  | From
  | Ref;

/** What each language has a phrase for. A `ref` is worded as its relation. */
export type TestName = Exclude<Test["test"], "ref"> | "absent";

const tests: Record<Test["test"], RuleTest<Test>> = {
  equals,
  in: oneOf,
  notIn,
  min: order,
  max: order,
  above: order,
  below: order,
  maxCount,
  has,
  present,
  matches,
  domains,
  under,
  commands,
  statement,
  tables,
  missingWhere,
  from,
  ref,
};

/** Those that a rule writes by name. */
export const testNames = Object.keys(tests).filter((name) => name !== "ref") as Test["test"][];

export function testOf({ test }: Pick<Test, "test">): RuleTest<Test> {
  return tests[test];
}
