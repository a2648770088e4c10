import type { Credential } from "../people/credential.ts";
import type { PersonRecord } from "../people/person.ts";
import { bodies } from "./collection.ts";
import type { Database, Queries } from "./database.ts";

export async function readCredential(
  database: Database,
  digest: string,
): Promise<{ credential: Credential; person: PersonRecord | undefined } | undefined> {
  const [row] = await database.prepared<{ credential: string; person: string | null }>(
    `SELECT credentials.body AS credential, people.body AS person
     FROM credentials LEFT JOIN people ON people.id = credentials.person WHERE digest = ?`,
    [digest],
  );
  if (!row) return undefined;
  const person = row.person === null ? undefined : JSON.parse(row.person);
  return { credential: JSON.parse(row.credential), person };
}

export async function readPerson(queries: Queries, id: string): Promise<PersonRecord | undefined> {
  const [person] = bodies<PersonRecord>(
    await queries.all("SELECT body FROM people WHERE id = ?", [id]),
  );
  return person?.removed ? undefined : person;
}

/** For a row that does not say whether its person has signed in: their traces do. */
export async function hasActed(queries: Queries, tenant: string, email: string): Promise<boolean> {
  const sql = "SELECT body FROM people WHERE tenant = ? AND email = ?";
  const [person] = bodies<PersonRecord>(await queries.all(sql, [tenant, email]));
  if (!person || person.signIn !== undefined) return false;
  const issued = await queries.all("SELECT body FROM credentials WHERE person = ?", [person.id]);
  if (bodies<Credential>(issued).some(({ kind }) => kind !== "link")) return true;
  const acts = "SELECT seq FROM audit WHERE tenant = ? AND actor = ? LIMIT 1";
  return (await queries.all(acts, [tenant, person.id])).length > 0;
}
