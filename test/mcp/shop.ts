import { EventEmitter, once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const text = { type: "string" };

export const shopPolicy = {
  version: 1,
  budgets: { small: { calls: 100, window: "1h", per: "agent" } },
  classes: { money: { approvers: "finance" }, destructive: { approvers: "finance" } },
  tools: {
    look_up: { class: "read" },
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "USD" } },
      target: "customer",
      rules: [{ if: { amount: { max: 50 } }, then: "allow", budgets: ["small"] }],
    },
    wipe: { class: "destructive" },
    drop_table: { class: "destructive", decision: "block" },
  },
};

/** A server on the first SDK that lists two tools a page, and records every call that reaches it. */
export function shop() {
  const events = new EventEmitter();
  const self = {
    tools: [
      { name: "look_up", description: "Finds a customer.", inputSchema: object({ q: text }) },
      { name: "drop_table", inputSchema: object({}) },
      { name: "export_all", inputSchema: object({}), annotations: { readOnlyHint: true } },
      { name: "wipe", inputSchema: object({}), annotations: { readOnlyHint: true } },
      {
        name: "refund",
        description: "Refunds a customer.",
        inputSchema: object({ customer: text, amount: { type: "number" } }),
        outputSchema: object({ receipt: text }),
      },
    ],
    calls: [],
    servers: [],
    /** Runs after a call has had its effect. What it returns replaces the answer. */
    during: async (_params, _extra) => undefined,
    async called(times = 1) {
      while (self.calls.length < times) await once(events, "call");
    },
    server() {
      const server = new Server(
        { name: "shop", version: "1.0.0" },
        { capabilities: { tools: { listChanged: true } }, instructions: "Be kind." },
      );
      server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
        const from = Number(params?.cursor ?? 0);
        const nextCursor = from + 2 < self.tools.length ? String(from + 2) : undefined;
        return { tools: self.tools.slice(from, from + 2), nextCursor };
      });
      server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
        const receipt = `r${self.calls.push(params)}`;
        events.emit("call");
        const content = [{ type: "text", text: receipt }];
        return (await self.during(params, extra)) ?? { content, structuredContent: { receipt } };
      });
      self.servers.push(server);
      return server;
    },
  };
  return self;
}
