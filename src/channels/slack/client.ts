import {
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { traceOf } from "../../server/log.ts";
import type { SlackConfig } from "../config.ts";
import { boundedFetch, DeliveryFailure, unreachable } from "../courier.ts";

/** The libraries' own lines quote requests and replies. */
export const silent: Logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

/** The outbox does the retrying, durably, so the library must do none. */
export function clientOptions({ apiUrl }: SlackConfig, stopped: AbortSignal): WebClientOptions {
  return {
    ...(apiUrl && { slackApiUrl: apiUrl }),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    fetch: boundedFetch(stopped) as WebClientOptions["fetch"],
  };
}

export function slackClient(config: SlackConfig, stopped: AbortSignal): WebClient {
  return new WebClient(config.botToken, { ...clientOptions(config, stopped), logger: silent });
}

const INVITE = "Check ASKFIRST_SLACK_CHANNELS, and invite the app to the channel.";
const TOKEN = "Check the token, and that the app is still installed.";

/** What retrying cannot cure. A wrong token is not among them: a restart with the right one does. */
const permanent: Record<string, string> = {
  channel_not_found: INVITE,
  not_in_channel: INVITE,
  is_archived: "The channel is archived.",
  restricted_action: "The workspace does not let the app post there.",
  users_not_found: "No member of the workspace has this person's email address.",
  user_disabled: "This person's Slack account is deactivated.",
  invalid_blocks: "It did not accept the message's layout.",
};

const passing: Record<string, string> = {
  invalid_auth: TOKEN,
  not_authed: TOKEN,
  token_revoked: TOKEN,
  account_inactive: TOKEN,
  missing_scope: "Give the app the scopes in its manifest, and install it again.",
};

export function slackCode(error: unknown): string | undefined {
  if (!(error instanceof WebAPIPlatformError)) return undefined;
  // A reply that is not JSON comes back whole in this field.
  return /^\w{1,60}$/.test(error.data.error) ? error.data.error : "an unreadable reply";
}

/** A failure that says what to do, if the error is Slack's. Any other error stays as it is. */
function explained(error: unknown): unknown {
  if (error instanceof WebAPIRequestError) return unreachable("Slack", error.original);
  if (error instanceof WebAPIRateLimitedError) {
    const pauseMs = error.retryAfter * 1000;
    return new DeliveryFailure("Slack asked for fewer requests.", { pauseMs }, error);
  }
  if (error instanceof WebAPIHTTPError) {
    return new DeliveryFailure(`Slack answered ${error.statusCode}.`, { pauseMs: 1000 }, error);
  }
  const code = slackCode(error);
  if (code === undefined) return error;
  const message = `Slack answered ${code}. ${permanent[code] ?? passing[code] ?? ""}`.trim();
  return new DeliveryFailure(message, { permanent: code in permanent }, error);
}

export function explain(error: unknown): never {
  throw explained(error);
}

/** What the log may say of an error. */
export function logLineOf(cause: unknown): object {
  const failure = explained(cause);
  return failure instanceof DeliveryFailure
    ? { channel: "slack", error: failure.message }
    : { channel: "slack", trace: traceOf(cause) };
}
