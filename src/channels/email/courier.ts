import type { ActionRecord } from "../../actions/record.ts";
import type { Core } from "../../gate/core.ts";
import { randomToken } from "../../grants/random.ts";
import type { Person } from "../../people/person.ts";
import { words } from "../../words/index.ts";
import { appealAlertOf, appealAlerts, peopleToAnswer } from "../appeals.ts";
import {
  adminsToWarn,
  isAlert,
  maySee,
  missingRoles,
  peopleToAlert,
  readerOfPerson,
  rolesToAlert,
  situationOf,
} from "../audience.ts";
import { briefOf } from "../brief.ts";
import type { EmailConfig } from "../config.ts";
import { ANSWER_WITHIN_MS, type Courier, type Delivery } from "../courier.ts";
import { digestOf } from "../digest.ts";
import { issueLink } from "../link.ts";
import { passkeyAlertOf } from "../passkey-alert.ts";
import { actionMail, alertMail, digestMail, type Link, type Mail } from "./render.ts";
import { openSmtp } from "./smtp.ts";

const HOUR_MS = 3_600_000;
const LONGEST_LINK_MS = 7 * 24 * HOUR_MS;

/** One mail for each person, in their language and with a link of their own. */
export function emailCourier(core: Core, config: EmailConfig, stopped: AbortSignal): Courier {
  const smtp = openSmtp(config, stopped);
  const { personal } = config;

  /** It signs in only where there is something to do, and only for as long. */
  async function linkFor(person: Person, path: string, lifetimeMs: number): Promise<Link> {
    const url =
      config.signInLinks && lifetimeMs > 0
        ? await issueLink(core, person, path, Math.min(lifetimeMs, LONGEST_LINK_MS))
        : undefined;
    return { url: url ?? `${core.publicUrl}${path}`, signsIn: url !== undefined };
  }

  function timeToAct({ state, expiresAt }: Pick<ActionRecord, "state" | "expiresAt">): number {
    if (state === "unknown") return 24 * HOUR_MS;
    return state === "pending" ? (expiresAt ?? 0) - core.now() : 0;
  }

  async function compose(delivery: Delivery, person: Person): Promise<Mail | undefined> {
    const [notice] = delivery;
    const reader = await readerOfPerson(core, person);
    const say = words[reader.locale].channels;
    const sees = (record: ActionRecord) => maySee(person, record);
    const changed = passkeyAlertOf(notice, reader);
    if (changed) return alertMail(changed, reader.locale, await linkFor(person, changed.path, 0));
    if (appealAlerts.includes(notice.event)) {
      const alert = await appealAlertOf(core, delivery, reader, person);
      if (!alert) return undefined;
      return alertMail(alert, reader.locale, await linkFor(person, alert.path, 24 * HOUR_MS));
    }
    if (delivery.length > 1) {
      const digest = await digestOf(core, delivery, { reader, personal, sees });
      if (!digest) return undefined;
      const times = digest.listed.map(({ action: { state, expiresAt } }) =>
        timeToAct({ state, expiresAt: Date.parse(expiresAt ?? "") }),
      );
      return digestMail(digest, reader.locale, await linkFor(person, "/", Math.max(...times)));
    }

    const situation = await situationOf(core, notice);
    if (!situation) return undefined;
    const { record } = situation;
    if (!isAlert(notice.event, record) || !sees(record)) return undefined;
    const brief = await briefOf(core, record, reader, personal);
    const missing = missingRoles(situation);
    return actionMail(
      brief,
      notice.event === "action.pending" ? brief.title : say.alerts[notice.event],
      await linkFor(person, `/actions/${record.id}`, timeToAct(record)),
      missing.length > 0 ? say.unstaffed(missing) : undefined,
    );
  }

  return {
    concurrency: 4,
    mostSlow: 16,

    async address(notice) {
      const situation = await situationOf(core, notice);
      if (!situation) return [];
      const { event } = notice;
      const people = appealAlerts.includes(event)
        ? peopleToAnswer(core, situation)
        : peopleToAlert(situation, rolesToAlert(situation, event));
      return [
        ...people.map(({ id }) => ({ recipient: id, event })),
        ...adminsToWarn(situation, event),
      ];
    },

    async send(delivery) {
      const [{ id, tenant, recipient, attempts }] = delivery;
      const person = (await core.records.people(tenant)).find((p) => p.id === recipient);
      if (!person) return;
      // Otherwise each attempt during an outage would leave a credential and an audit entry.
      if (attempts > 0) await smtp.verify();
      const mail = await compose(delivery, person);
      if (mail) await smtp.send(person.email, mail, id);
    },

    checks(_tenant, person) {
      const to = person?.email ?? config.from.address;
      const mail = { subject: "askfirst test", text: `${words.en.channels.test}\n` };
      // Someone is waiting, and a port that expects TLS never sends a greeting.
      const brisk = openSmtp(config, stopped, ANSWER_WITHIN_MS);
      return [{ step: `mail ${to}`, run: () => brisk.send(to, mail, `test${randomToken()}`) }];
    },
  };
}
