/** Changes to the gate itself. */
export const changes = {
  /** One for each kind, from the action's arguments as text. */
  summaries: {
    policy: ({ policy = "" }: Record<string, string>) =>
      `Activate a looser policy, ${policy.slice(0, 12)}`,
    person: ({ email, gains }: Record<string, string>) =>
      gains ? `Give ${email} the roles: ${gains}` : `Let ${email} back in`,
    key: ({ name, roles }: Record<string, string>) =>
      `Create the key ${name}, with the roles: ${roles}`,
    passkey: ({ email }: Record<string, string>) =>
      `Give ${email} another passkey. Ask them first whether they enrolled it`,
  },
  own: "This change is your own, so someone else must decide.",
  uneditable: "A change to the gate cannot be edited. Reject it, and its author can ask again.",
};
