import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { openDesk } from "../support/desk.ts";

test("a guarded call is a span in the agent's trace, with its decision and no argument", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const tracer = trace.getTracer("agent");
  const { bot } = await openDesk();
  const refund = bot.guard("refund", ({ customer }) => {
    tracer.startSpan("handler").end();
    throw new Error(customer);
  });
  await tracer.startActiveSpan("turn", async (turn) => {
    await refund({ customer: "zebra-1", amount: 20 });
    await refund({ customer: "zebra-2", amount: 400 }, { wait: 0.05 });
    await refund({ customer: "zebra-3", amount: Number.NaN }).catch(() => {});
    turn.end();
  });

  const [handler, ran, asked, refused, turn] = exporter.getFinishedSpans();
  const parents = [handler, ran, asked, refused].map((span) => span.parentSpanContext.spanId);
  expect(parents).toEqual([ran, turn, turn, turn].map((span) => span.spanContext().spanId));
  expect(ran.name).toBe("askfirst refund");
  expect(ran.attributes).toMatchObject({
    "askfirst.decision": "allow",
    "askfirst.state": "unknown",
    "askfirst.wait_ms": 0,
  });
  expect(asked.attributes).toMatchObject({
    "askfirst.decision": "ask",
    "askfirst.state": "pending",
  });
  expect(asked.attributes["askfirst.wait_ms"]).toBeGreaterThan(0);
  expect(refused.attributes["error.type"]).toBe("invalid_json");
  const told = [ran, asked, refused].map(({ attributes, events, status }) => [
    attributes,
    events,
    status,
  ]);
  expect(JSON.stringify(told)).not.toContain("zebra");
});
