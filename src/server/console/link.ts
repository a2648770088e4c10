/** How long a link that someone hands over lasts. An emailed one lasts until its action's deadline. */
export const LINK_LIFETIME_MS = 24 * 3_600_000;

/**
 * The secret sits in the fragment, so no server, proxy or referrer ever sees it. Opening the link
 * spends nothing: only the button on its page does. `next` is a path such as `/actions/ID`.
 */
export function signInLink(publicUrl: string, secret: string, next?: string): string {
  return `${publicUrl}/sign-in#token=${secret}${next === undefined ? "" : `&next=${next}`}`;
}

/** `next` if it is a plain path within the console, and otherwise the inbox. */
export function safeNext(next: string | null | undefined): string {
  return next && /^(?:\/[\w-]+)+$/.test(next) ? next : "/";
}
