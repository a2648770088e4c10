export { cedarRound } from "./cedar.ts";
export { dbosOnPostgres } from "./dbos.ts";
export { langGraphOnPostgres, langGraphOnSqlite } from "./langgraph.ts";
