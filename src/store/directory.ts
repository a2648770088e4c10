import type { Credential } from "../people/credential.ts";
import type { PersonRecord } from "../people/person.ts";
import { type Provider, providerOf } from "../people/sign-in.ts";
import { bodies } from "./collection.ts";
import type { Database, Queries } from "./database.ts";

/** All that tells whether a key, token or session is good. */
export interface Presented {
  credential: Credential;
  person: PersonRecord | undefined;
  /** The identity provider of the person's tenant. */
  provider: Provider | undefined;
}

/** One query, since each request begins with it. */
export async function readCredential(
  database: Database,
  digest: string,
): Promise<Presented | undefined> {
  type Found = { credential: string; person: string | null; provider: string | null };
  const [row] = await database.prepared<Found>(
    `SELECT credentials.body AS credential, people.body AS person,
       (SELECT value FROM settings WHERE name = 'provider') AS provider
     FROM credentials LEFT JOIN people ON people.id = credentials.person WHERE digest = ?`,
    [digest],
  );
  if (!row) return undefined;
  const person: PersonRecord | undefined = row.person === null ? undefined : JSON.parse(row.person);
  const provider = person && providerOf(JSON.parse(row.provider ?? "null"), person.tenant);
  return { credential: JSON.parse(row.credential), person, provider };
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
