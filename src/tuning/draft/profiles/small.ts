import { acting, each, type Profile, reads } from "./profile.ts";

export const fetch: Profile = {
  name: "fetch",
  signs: [["fetch"]],
  called: /fetch/i,
  tools: {
    fetch: acting("write-external", "url")("Fetch {url}", "Buscar {url}", {
      args: { url: "url" },
      returns: "{ private: false }",
      why: "an address can carry data out; allow known hosts with a rule on domains",
    }),
  },
};

const adds = acting("write-internal");
const forgets = acting("destructive");

export const memory: Profile = {
  name: "memory",
  signs: [["read_graph", "create_entities"]],
  tools: {
    ...reads("read_graph search_nodes open_nodes"),
    create_entities: adds("Remember {entities[].name}", "Memorizar {entities[].name}"),
    create_relations: adds(
      "Relate {relations[].from} to {relations[].to}",
      "Relacionar {relations[].from} a {relations[].to}",
    ),
    add_observations: adds(
      "Remember more of {observations[].entityName}",
      "Memorizar mais sobre {observations[].entityName}",
    ),
    delete_entities: forgets("Forget {entityNames[]}", "Esquecer {entityNames[]}", {
      target: "entityNames[]",
    }),
    delete_observations: forgets(
      "Forget facts of {deletions[].entityName}",
      "Esquecer fatos sobre {deletions[].entityName}",
      { target: "deletions[].entityName" },
    ),
    delete_relations: forgets(
      "Forget relations of {relations[].from}",
      "Esquecer relações de {relations[].from}",
      { target: "relations[].from" },
    ),
  },
};

/** The `sql` type proves nothing about another database, so the server must be named as this one. */
export const postgres: Profile = {
  name: "PostgreSQL",
  signs: [["query"], ["execute_sql"]],
  called: /postgres/i,
  tools: each(
    "query execute_sql",
    acting("destructive")("Run {sql}", "Executar {sql}", {
      args: { sql: "sql" },
      why: "a query runs alone, and any other statement asks",
      rule: {
        on: "sql",
        text: "{ if: { args.sql: { statement: [read] } }, then: allow, budgets: [sql-reads] }",
        budget: "sql-reads",
      },
    }),
  ),
};

export const everything: Profile = {
  name: "everything",
  signs: [["get-tiny-image", "get-sum"]],
  tools: {
    ...reads(`echo get-sum get-tiny-image get-annotated-message get-structured-content
      get-resource-links get-resource-reference trigger-long-running-operation`),
    ...each("toggle-simulated-logging toggle-subscriber-updates simulate-research-query", {
      class: "write-internal",
    }),
    "get-env": { class: "production", why: "the environment holds credentials" },
    "gzip-file-as-resource": { class: "write-external", why: "it fetches any address" },
  },
};
