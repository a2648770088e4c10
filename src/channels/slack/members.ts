import type { AuthTestResponse, WebClient } from "@slack/web-api";
import { normalName } from "../../people/person.ts";
import { DeliveryFailure } from "../courier.ts";

type Member = NonNullable<Awaited<ReturnType<WebClient["users"]["info"]>>["user"]>;

/** Matches Slack's members and the directory's people by email address. Slack is asked each time. */
export class Members {
  readonly #web: WebClient;
  #home: AuthTestResponse | undefined;

  constructor(web: WebClient) {
    this.#web = web;
  }

  async emailOf(user: string): Promise<string | undefined> {
    const member = (await this.#web.users.info({ user })).user;
    const email = member?.profile?.email;
    return email && (await this.#counts(member)) ? normalName(email) : undefined;
  }

  async idOf(email: string): Promise<string> {
    const member = (await this.#web.users.lookupByEmail({ email })).user as Member | undefined;
    if (member?.id && (await this.#counts(member))) return member.id;
    const message = "The Slack account with this address is not an active, confirmed member.";
    throw new DeliveryFailure(message, { permanent: true });
  }

  /** In a shared channel, another organisation's admins decide what address its members show. */
  async #counts(member: Member): Promise<boolean> {
    this.#home ??= await this.#web.auth.test();
    const { team_id, enterprise_id } = this.#home;
    const ours =
      (team_id !== undefined && member.team_id === team_id) ||
      (Boolean(enterprise_id) && member.enterprise_user?.enterprise_id === enterprise_id);
    return ours && !member.deleted && !member.is_bot && member.is_email_confirmed !== false;
  }
}
