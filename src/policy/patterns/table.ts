import type { Policy, Tool } from "../policy.ts";
import { fits } from "./pattern.ts";

/**
 * A policy's tools by name. It holds those that are named, those that a pattern covers and that
 * were seen, and last a stand-in for each pattern, which `get` gives for any other name that fits.
 */
export class ToolTable extends Map<string, Tool> {
  readonly #standIns: readonly Tool[];

  /** `standIns` come most specific first. */
  constructor(tools: readonly Tool[], standIns: readonly Tool[]) {
    super([...tools, ...standIns].map((tool) => [tool.name, tool]));
    this.#standIns = standIns;
  }

  override get(name: string): Tool | undefined {
    const own = super.get(name);
    // The gate's own changes are decided by `administration` alone.
    if (own || name.startsWith("askfirst.")) return own;
    const standIn = this.#standIns.find((each) => fits(each.name, name));
    return standIn && { ...standIn, name };
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }
}

/** The key under `tools` that speaks for a tool. */
export function entryNameOf({ pattern, name }: Tool): string {
  return pattern ?? name;
}

/** The patterns' stand-ins, most specific first. */
export function standInsOf({ tools }: Pick<Policy, "tools">): Tool[] {
  return [...tools.values()].filter(({ written }) => written);
}
