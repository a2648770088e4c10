import { createHmac } from "node:crypto";
import type { Notice } from "../actions/notice.ts";
import type { Core } from "../gate/core.ts";
import { sha256 } from "../grants/digest.ts";
import { randomToken } from "../grants/random.ts";
import { appealStatusOf } from "../messages/appeal-view.ts";
import { isoTime } from "../messages/view.ts";
import { readerOf } from "../policy/policy.ts";
import { missingRoles } from "./audience.ts";
import { outwardView } from "./brief.ts";
import { CHECKPOINT, type WebhookConfig } from "./config.ts";
import { boundedFetch, type Courier, DeliveryFailure, unreachable } from "./courier.ts";

const YEAR_MS = 365 * 86_400_000;
const GONE = 410;
/** Many receivers refuse a body of 100 kB. */
const MOST_DATA_BYTES = 64 * 1024;

interface Event {
  type: string;
  timestamp: string;
  data: object;
}

/** Sends events as the Standard Webhooks specification has it. */
export function webhookCourier(core: Core, config: WebhookConfig, stopped: AbortSignal): Courier {
  const request = boundedFetch(stopped);
  const goneMemo = `gone ${sha256(config.url.href)}`;
  const isGone = async () => (await core.outbox.memos.read(goneMemo)) !== undefined;

  async function post(id: string, event: Event): Promise<void> {
    const body = JSON.stringify(event);
    // The receiver compares this with its own clock, so it is the time of the attempt.
    const timestamp = String(Math.floor(Date.now() / 1000));
    const sign = (key: Buffer) =>
      `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
    const headers = {
      "content-type": "application/json",
      "user-agent": "askfirst",
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": config.keys.map(sign).join(" "),
    };
    const response = await request(config.url, { method: "POST", headers, body }).catch((error) => {
      throw unreachable("The webhook's receiver", error);
    });
    await response.body?.cancel().catch(() => {});
    if (response.status === GONE) await core.outbox.memos.raise(goneMemo, 1, core.now() + YEAR_MS);
    if (!response.ok) throw refusal(response.status, response.headers.get("retry-after"));
    if (await isGone()) await core.outbox.memos.drop(goneMemo);
  }

  return {
    concurrency: 16,

    async send([notice]) {
      // After a 410, only an admin's retry or a test knocks again.
      if (notice.retried_at === null && (await isGone())) throw refusal(GONE, null);
      const data = await dataOf(core, notice, config.personal);
      if (data) await post(notice.id, { type: notice.event, timestamp: isoTime(notice.at), data });
    },

    checks: (tenant) => [
      {
        step: `send channel.test to ${config.url.origin}`,
        run: () =>
          post(`ntc_test${randomToken()}`, {
            type: "channel.test",
            timestamp: isoTime(core.now()),
            data: { tenant },
          }),
      },
    ],
  };
}

async function dataOf(core: Core, notice: Notice, personal: boolean): Promise<object | undefined> {
  const { tenant, seq } = notice;
  if (notice.event === CHECKPOINT) {
    return { tenant, checkpoint: await core.audit.checkpoint(tenant) };
  }
  const record = await core.records.action(tenant, notice.action);
  if (!record) return undefined;
  const people = record.state === "pending" ? await core.records.people(tenant) : [];
  const reader = readerOf(await core.policy(), tenant);
  const { action } = await outwardView(core, record, reader, personal);
  const user = personal ? action.user : undefined;
  const appeal = record.appeal && appealStatusOf(record.appeal, personal);
  const data = { ...action, user, appeal, seq, missingRoles: missingRoles({ record, people }) };
  if (Buffer.byteLength(JSON.stringify(data)) <= MOST_DATA_BYTES) return data;
  const { id, agent, run, tool, state, revision, summary, url } = data;
  return {
    id,
    tenant,
    agent,
    run,
    tool,
    state,
    revision,
    summary,
    url,
    appeal,
    seq,
    shortened: true,
  };
}

function refusal(status: number, retryAfter: string | null): DeliveryFailure {
  const answered = `The webhook's receiver answered ${status}.`;
  if (status === GONE) {
    const next = "Nothing more is sent until a retry or a test succeeds.";
    return new DeliveryFailure(`${answered} ${next}`, { permanent: true });
  }
  let hint = "";
  if (status < 400) hint = " Redirects are not followed; set the final URL.";
  if ([400, 401, 403].includes(status)) hint = " Check that it has the same secret.";
  if (status === 404 || status === 405) hint = " Check the URL's path.";
  const busy = [429, 502, 503, 504].includes(status) ? 1000 : 0;
  return new DeliveryFailure(answered + hint, { pauseMs: delayOf(retryAfter) || busy });
}

/** `Retry-After` is a number of seconds or a date. */
function delayOf(header: string | null): number {
  if (header === null) return 0;
  return Math.max(
    0,
    /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
  );
}
