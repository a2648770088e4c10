import type { z } from "zod";
import type { Context } from "../actions/context.ts";
import { check, identifier } from "../actions/inputs.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Actor } from "../people/actor.ts";
import type { Core } from "./core.ts";

export interface Commands {
  command<Schema extends z.ZodType, Result>(
    name: string,
    schema: Schema,
    given: unknown,
    run: (context: Context, input: z.output<Schema>) => Result,
  ): Promise<Result>;
  /** The same for a command on something that the caller names by its id. */
  commandOn<Schema extends z.ZodType, Result>(
    name: string,
    id: string,
    schema: Schema,
    given: unknown,
    run: (context: Context, id: string, input: z.output<Schema>) => Result,
  ): Promise<Result>;
}

/** Input is copied and checked at once, so that nothing the caller changes later can matter. */
export function commandsOf(core: Core, actor: Actor): Commands {
  function submit<Input, Result>(
    name: string,
    id: string | undefined,
    read: () => Input,
    run: (context: Context, input: Input) => Result,
  ): Promise<Result> {
    let action: string | undefined;
    try {
      action = id === undefined ? undefined : check(identifier, id, "id");
      const input = read();
      const bytes = Buffer.byteLength(JSON.stringify(input) ?? "");
      return core.write({ actor, name, action, bytes, run: (context) => run(context, input) });
    } catch (error) {
      // A malformed attempt is still an attempt, and goes to the log as refused.
      const refuse = (): never => {
        throw error;
      };
      return core.write({ actor, name, action, run: refuse }).catch(refuse);
    }
  }

  return {
    command: (name, schema, given, run) =>
      submit(name, undefined, () => check(schema, snapshot(given ?? {})), run),
    commandOn: (name, id, schema, given, run) =>
      submit(
        name,
        id ?? "",
        () => check(schema, snapshot(given ?? {})),
        (context, input) => run(context, id, input),
      ),
  };
}
