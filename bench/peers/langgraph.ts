import {
  Annotation,
  type BaseCheckpointSaver,
  Command,
  END,
  interrupt,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import type { Contender } from "../contest.ts";

const State = Annotation.Root({ customer: Annotation<string>, paid: Annotation<boolean> });

/** The least that LangGraph can do: one node, saved only when a run ends, which is its fastest. */
function over(checkpointer: BaseCheckpointSaver): Contender {
  const graph = new StateGraph(State)
    .addNode("refund", ({ customer }) => ({
      paid: interrupt({ customer, amount: 432.18 }) === "yes",
    }))
    .addEdge(START, "refund")
    .addEdge("refund", END)
    .compile({ checkpointer });
  return async (id) => {
    const config = { configurable: { thread_id: id }, durability: "exit" } as const;
    const paused = await graph.invoke({ customer: id }, config);
    const resumed = await graph.invoke(new Command({ resume: "yes" }), config);
    if (paused.paid || !resumed.paid) throw new Error("LangGraph did not pause and resume.");
  };
}

export function langGraphOnSqlite(file: string): Contender {
  const saver = SqliteSaver.fromConnString(file);
  saver.db.pragma("journal_mode = WAL");
  saver.db.pragma("synchronous = FULL");
  return over(saver);
}

export async function langGraphOnPostgres(url: string): Promise<Contender> {
  const saver = PostgresSaver.fromConnString(url, { schema: "langgraph" });
  await saver.setup();
  return over(saver);
}
