import { AskfirstError } from "../fault.ts";
import type { Api } from "../operations/api.ts";

/** Leaves the person in the directory with exactly these roles. */
export async function enrol(admin: Api, email: string, given: readonly string[]): Promise<void> {
  const roles = [...given];
  try {
    await admin.addPerson({ email, roles });
  } catch (error) {
    if (!(error instanceof AskfirstError && error.code === "person_exists")) throw error;
    await admin.changePerson(email, { roles });
  }
}
