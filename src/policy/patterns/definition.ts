import { canonical } from "../../json/canonical.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Call } from "../call.ts";
import type { Policy, Tool } from "../policy.ts";

const DESCRIPTION = "x-tool-description";

/** A tool's schema with its description, which a host that knows both sends as the `schema`. */
export function definitionOf(schema: JsonObject, description: unknown): JsonObject {
  return { ...schema, [DESCRIPTION]: typeof description === "string" ? description : "" };
}

/** The tool of a call. One that its host describes otherwise than it was seen has not been seen. */
export function toolAsCalled(
  { tools }: Policy,
  call: Pick<Call, "tool" | "schema">,
): Tool | undefined {
  const tool = tools.get(call.tool);
  if (!tool?.seen || !call.schema) return tool;
  const now = { [DESCRIPTION]: tool.seen[DESCRIPTION] ?? "", ...call.schema };
  if (canonical(now) === canonical(tool.seen)) return tool;
  const standIn = tools.get(tool.pattern ?? "");
  return standIn && { ...standIn, name: call.tool };
}
