import type { WebClient } from "@slack/web-api";
import type { Person } from "../../people/person.ts";
import type { SlackConfig } from "../config.ts";
import { type Check, DeliveryFailure } from "../courier.ts";
import { explain } from "./client.ts";
import { botScopes } from "./manifest.ts";
import type { Members } from "./members.ts";

interface Trial {
  tenant: string;
  person: Pick<Person, "email"> | undefined;
  post(channel: string): Promise<unknown>;
}

export function slackChecks(
  { appToken, channels }: SlackConfig,
  web: WebClient,
  members: Members,
  { tenant, person, post }: Trial,
): Check[] {
  async function checkScopes(): Promise<void> {
    const granted = (await web.auth.test()).response_metadata?.scopes ?? botScopes;
    const missing = botScopes.filter((scope) => !granted.includes(scope));
    if (missing.length === 0) return;
    throw new DeliveryFailure(
      `The app lacks ${missing.join(", ")}. Add that, and install it again.`,
    );
  }

  const checks: Check[] = [{ step: "check the bot token and its scopes", run: checkScopes }];
  if (appToken) {
    const run = () => web.apps.connections.open({ token: appToken });
    checks.push({ step: "check the app token", run });
  }
  const own = channels.filter((each) => each.tenant === tenant).map(({ channel }) => channel);
  for (const channel of new Set(own)) {
    checks.push({ step: `post to ${channel}`, run: () => post(channel) });
  }
  if (person) {
    const run = async () => post(await members.idOf(person.email));
    checks.push({ step: `message ${person.email}`, run });
  } else if (own.length === 0) {
    const nobody = new DeliveryFailure("There is no channel and no admin to write to. Pass --to.");
    checks.push({ step: "send a message", run: () => Promise.reject(nobody) });
  }
  return checks.map(({ step, run }) => ({ step, run: () => run().catch(explain) }));
}
