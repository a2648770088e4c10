import { canStartCluster, givenUrl, startCluster } from "./postgres.ts";

/** Gives the whole run one PostgreSQL server, or null if there can be none. */
export default async function setup(project) {
  const cluster = !givenUrl && canStartCluster ? await startCluster() : undefined;
  project.provide("postgres", cluster?.url ?? givenUrl ?? null);
  return () => cluster?.stop();
}
