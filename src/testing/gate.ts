import type { Client } from "../client/client.ts";
import { IN_MEMORY } from "../files/data-folder.ts";
import type { Gate, InTenant } from "../gate/gate.ts";
import { type GateOptions, openGate } from "../gate/open.ts";
import { type FakeClock, fakeClock } from "./clock.ts";
import { enrol } from "./directory.ts";

export interface TestGateOptions extends Omit<GateOptions, "now"> {
  clock?: FakeClock | undefined;
}

export interface TestGate extends Gate {
  readonly clock: FakeClock;
  /** Moves the clock on, and applies the deadlines that pass. */
  advance(by: number | string): Promise<void>;
  /** Adds someone to the directory, and returns a client that acts as them. */
  person(email: string, roles: readonly string[], options?: InTenant): Promise<Client>;
}

/**
 * The real gate, in memory and on a fake clock.
 *
 * @example
 * const gate = await testGate({ policy: "askfirst.yaml" });
 * const finance = await gate.person("ana@example.com", ["finance"]);
 * await gate.advance("4h");
 */
export async function testGate(options: TestGateOptions = {}): Promise<TestGate> {
  const { clock = fakeClock(), ...rest } = options;
  const gate = await openGate({ data: IN_MEMORY, ...rest, now: clock.now });
  return Object.assign(gate, {
    clock,
    advance(by: number | string) {
      clock.advance(by);
      return gate.sweep();
    },
    async person(email: string, roles: readonly string[], where?: InTenant) {
      await enrol(gate.admin(where), email, roles);
      return gate.reviewer(await gate.token(email, where));
    },
  });
}
