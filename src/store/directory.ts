import type { Credential } from "../people/credential.ts";
import type { Person } from "../people/person.ts";
import { bodies } from "./collection.ts";
import type { Database, Queries } from "./database.ts";

export async function readCredential(
  database: Database,
  digest: string,
): Promise<{ credential: Credential; person: Person | undefined } | undefined> {
  const [row] = await database.often<{ credential: string; person: string | null }>(
    `SELECT credentials.body AS credential, people.body AS person
     FROM credentials LEFT JOIN people ON people.id = credentials.person WHERE digest = ?`,
    [digest],
  );
  if (!row) return undefined;
  const person = row.person === null ? undefined : JSON.parse(row.person);
  return { credential: JSON.parse(row.credential), person };
}

/** Those who have not been removed, by address. */
export async function readPeople(queries: Queries, tenant: string): Promise<Person[]> {
  const sql = "SELECT body FROM people WHERE tenant = ? ORDER BY email";
  return bodies<Person>(await queries.all(sql, [tenant])).filter((person) => !person.removed);
}
