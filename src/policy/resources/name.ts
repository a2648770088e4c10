/** What the policy calls a read of an MCP resource. No tool of a gateway has a slash in its name. */
export const RESOURCE_READ = "resources/read";

/** `resources/read`, or `SERVER__resources/read` in a gateway. */
export function isResourceRead(tool: string): boolean {
  return tool === RESOURCE_READ || tool.endsWith(`__${RESOURCE_READ}`);
}
