import { z } from "zod";
import { locales } from "../policy/locale.ts";
import { keyRoles } from "./actor.ts";

/** A tenant, agent or role. These appear in lists, logs and messages. */
export const label = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^\P{C}*$/u, "must not hold control or invisible characters");

const timeZone = z.string().refine((name) => {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}, "must be a time zone such as America/Sao_Paulo");

export const preferencesInput = z.strictObject({
  locale: z.enum(locales).optional(),
  timeZone: timeZone.optional(),
  away: z.boolean().optional(),
});

export const personInput = preferencesInput.extend({
  email: z
    .string()
    .trim()
    .max(254)
    .pipe(z.email({ pattern: z.regexes.unicodeEmail })),
  roles: z.array(label).max(100),
});

export const personChange = preferencesInput.extend({
  roles: personInput.shape.roles.optional(),
  /** The roles that the caller saw. If the person has others by now, nothing changes. */
  ifRoles: personInput.shape.roles.optional(),
});

export const keyInput = z.strictObject({
  name: label,
  roles: z.array(z.enum(keyRoles)).min(1),
  tools: z.array(label).min(1).optional(),
});

export type PreferencesInput = z.input<typeof preferencesInput>;
export type PersonInput = z.input<typeof personInput>;
export type PersonChange = z.input<typeof personChange>;
export type KeyInput = z.input<typeof keyInput>;
