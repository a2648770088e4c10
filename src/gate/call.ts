import type { z } from "zod";
import type { Action } from "../actions/action.ts";
import type { Context } from "../actions/context.ts";
import { check, identifier } from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Shown } from "../messages/view.ts";
import * as inputs from "../operations/inputs.ts";
import type { Parts } from "../operations/methods.ts";
import { type InputOf, type Name, type ReplyOf, type Row, rows } from "../operations/table.ts";
import type { Actor } from "../people/actor.ts";
import type { Core } from "./core.ts";

const schemas = { ...inputs };

export type Handlers<Names extends Name = Name> = {
  [N in Names]: (call: Call<InputOf<N>>) => Promise<ReplyOf<N>>;
};

/** One actor's call of one operation. Its row in the table says how it is checked and logged. */
export class Call<Input = unknown> {
  readonly core: Core;
  readonly actor: Actor;
  readonly given: Parts;
  readonly #row: Row;

  constructor(core: Core, actor: Actor, name: Name, given: Parts) {
    this.core = core;
    this.actor = actor;
    this.given = given;
    this.#row = rows[name];
  }

  id(): string {
    return check(identifier, this.given.id ?? "", "id");
  }

  /** A checked copy. Read it before any `await`, so that nothing the caller changes can matter. */
  input(): Input {
    const { method, input: name = "noInput" } = this.#row;
    const { input = {} } = this.given;
    const schema: z.ZodType = schemas[name];
    return check(schema, method === "GET" ? input : snapshot(input ?? {})) as Input;
  }

  /** A malformed attempt is still an attempt: this puts it in the log as refused. */
  attempt<Result>(go: (id: string | undefined, input: Input) => Promise<Result>): Promise<Result> {
    let id: string | undefined;
    try {
      if (this.#row.path.includes("{")) id = this.id();
      return go(id, this.input());
    } catch (error) {
      return this.refuse(error, id);
    }
  }

  refuse(error: unknown, action: string | undefined, name = this.#row.logged): Promise<never> {
    const run = (): never => {
      throw error;
    };
    return this.core.write({ actor: this.actor, name, action, run }).catch(run);
  }

  command<Result>(run: (context: Context, input: Input) => Result): Promise<Result> {
    return this.commandOn((context, _, input) => run(context, input));
  }

  /** The same for a command on what the route's parameter names. */
  commandOn<Result>(run: (context: Context, id: string, input: Input) => Result): Promise<Result> {
    return this.attempt((action, input) =>
      this.core.write({
        actor: this.actor,
        name: this.#row.logged,
        action,
        bytes: Buffer.byteLength(JSON.stringify(input)),
        run: (context) => run(context, action ?? "", input),
      }),
    );
  }

  /** A command that follows a read, when the input has been checked already. */
  write<Result>(run: (context: Context, id: string) => Result): Promise<Result> {
    const { actor } = this;
    const [name, action] = [this.#row.logged, this.id()];
    return this.core.write({ actor, name, action, run: (context) => run(context, action) });
  }

  view(action: ActionRecord, shown?: Shown): Promise<Action> {
    return this.core.view(this.actor, action, shown);
  }
}
