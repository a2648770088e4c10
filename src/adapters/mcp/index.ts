export type { McpCall, McpFacts, UpstreamReads } from "./facts.ts";
export type { McpListenOptions } from "./http.ts";
export type { McpGatewayOptions, McpProxyOptions } from "./options.ts";
export { type McpProxy, mcpGateway, mcpProxy } from "./proxy.ts";
export type { UpstreamServer } from "./upstream-transport.ts";
