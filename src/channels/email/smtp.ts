import { Socket } from "node:net";
import { getSystemErrorName } from "node:util";
import { createTransport, type Transporter } from "nodemailer";
import type { EmailConfig } from "../config.ts";
import { DeliveryFailure, unreachable } from "../courier.ts";
import type { Mail } from "./render.ts";

export interface Smtp {
  /** `id` stays the same across retries, so that a mail program can drop a duplicate. */
  send(to: string, mail: Pick<Mail, "subject" | "text">, id: string): Promise<void>;
  /** Connects and signs in, and sends nothing. */
  verify(): Promise<void>;
}

// RFC 5321, 4.5.3.2. The longest wait is for the reply to the message, which a server may already
// be delivering: giving up sooner sends it twice. No command may have less than its own minimum.
const GREETING_WITHIN_MS = 5 * 60_000;
const REPLY_WITHIN_MS = 10 * 60_000;

/** Every connection is cut when `stopped` aborts. */
export function openSmtp(
  { url, from }: EmailConfig,
  stopped: AbortSignal,
  greetingWithinMs = GREETING_WITHIN_MS,
): Smtp {
  async function connected(work: (transport: Transporter) => Promise<unknown>): Promise<void> {
    const socket = new Socket();
    const cut = () => stopped.aborted && socket.destroy();
    stopped.addEventListener("abort", cut);
    const transport = createTransport({
      url: url.href,
      socket: socket.on("connect", cut),
      // A mail holds a link that signs someone in. The URL can say `?requireTLS=false`.
      requireTLS: !/^(localhost|127(\.\d+){3}|\[::1\])$/i.test(url.hostname),
      // The library counts the greeting as part of connecting.
      connectionTimeout: greetingWithinMs,
      greetingTimeout: greetingWithinMs,
      socketTimeout: REPLY_WITHIN_MS,
      disableFileAccess: true,
      disableUrlAccess: true,
    });
    await work(transport)
      .catch((error: SmtpError) => {
        throw failureOf(error);
      })
      .finally(() => stopped.removeEventListener("abort", cut));
  }
  return {
    send(to, mail, id) {
      const headers = { "Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "All" };
      const messageId = `<${id}@${from.address.split("@").at(-1)}>`;
      return connected((transport) =>
        transport.sendMail({ ...mail, from, to: { name: "", address: to }, messageId, headers }),
      );
    },
    verify: () => connected((transport) => transport.verify()),
  };
}

interface SmtpError extends Error {
  code?: string;
  errno?: number;
  command?: string;
  responseCode?: number;
}

function failureOf(error: SmtpError): DeliveryFailure {
  const { code, errno, command, responseCode = 0 } = error;
  const refused = (what: string, hint: string, permanent = false) =>
    new DeliveryFailure(
      `The mail server refused ${what} (${responseCode || code}).${hint && ` ${hint}`}`,
      { permanent, pauseMs: command === "RCPT TO" || permanent ? 0 : 1000 },
      error,
    );
  if (code === "EAUTH" || responseCode === 530) {
    return refused("the sign-in", "Check the user and password in ASKFIRST_SMTP_URL.");
  }
  // The library puts its own code in place of the system's.
  if (/wrong version number/.test(error.message)) {
    return refused("TLS from the first byte", "This port needs smtp://, not smtps://.");
  }
  if (!responseCode && /certificate/i.test(error.message))
    return unreachable("The mail server", error, "TLS");
  if (code === "ETLS") {
    return refused("to start TLS", "Use smtps://, or add ?requireTLS=false on a trusted network.");
  }
  if (command === "MAIL FROM") return refused("the sender", "Check ASKFIRST_MAIL_FROM.");
  if (responseCode >= 400) {
    const isFinal = responseCode >= 500 && (command === "RCPT TO" || command === "DATA");
    if (command !== "RCPT TO") return refused("the message", "", isFinal);
    return refused("the recipient", "Check their address, and that it relays for you.", isFinal);
  }
  const system = errno !== undefined && errno < 0 ? getSystemErrorName(errno) : code;
  return unreachable("The mail server", error, code === "EDNS" ? "ENOTFOUND" : system);
}
