import type { JsonObject } from "../../../json/value.ts";
import type { HookAnswer } from "../answers.ts";
import type { HookEvent } from "../event.ts";
import type { AgentName } from "./names.ts";

/** All that is particular to one coding agent. */
export interface CodingAgent {
  name: AgentName;
  title: string;
  /** Where `hook install` writes, from the project's folder. */
  file: string;
  /** Its names for the events that can stop a call, and for those that only inform the gate. */
  events: { gating: readonly string[]; others: readonly string[] };
  /** Absent if the agent takes a plugin, and no hooks in its settings. */
  settings?: SettingsFormat;
  /** What the person must still do in the agent before it runs the hook. */
  nextStep?: string;
  /** The files and folders through which it could turn the hook off, or add one of its own. */
  ownFiles(project: string): string[];
  /** Turns its event into ours, or throws and says what is wrong. */
  read(given: JsonObject): HookEvent;
  /** Turns our answer into its own. */
  write(answer: HookAnswer, event: HookEvent): object;
}

export interface SettingsFormat {
  /** An item of an event's list. `timeout`, in seconds, is given for a gating event. */
  entry(command: string, timeout?: number): JsonObject;
  /** What the file needs besides `hooks`. */
  required?: JsonObject;
  allowsComments?: true;
}
