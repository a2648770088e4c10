export type { McpCall, McpFacts, UpstreamReads } from "./facts.ts";
export type { McpListenOptions } from "./http.ts";
export type { McpProxyOptions } from "./options.ts";
export { type McpProxy, mcpProxy } from "./proxy.ts";
export type { UpstreamServer } from "./upstream-transport.ts";
