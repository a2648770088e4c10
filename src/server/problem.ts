import { STATUS_CODES } from "node:http";
import { AskfirstError, faultStatus } from "../fault.ts";

export const PROBLEM_TYPE = "application/problem+json";

/** The gate's faults, and the one that only HTTP has. */
export const problemStatus = { ...faultStatus, method_not_allowed: 405 } as const;

export type ProblemCode = keyof typeof problemStatus;

/** RFC 9457. Programs switch on `code`; `detail` is for people. */
export interface Problem {
  type: "about:blank";
  title: string;
  status: number;
  code: ProblemCode;
  detail: string;
}

export function problem(code: ProblemCode, detail: string): Problem {
  const status = problemStatus[code];
  return { type: "about:blank", title: STATUS_CODES[status] ?? code, status, code, detail };
}

/** An unexpected error's message may quote anything, so none of it is passed on. */
export function problemOf(error: unknown): Problem {
  return error instanceof AskfirstError
    ? problem(error.code, error.message)
    : problem("internal", "The gate met an unexpected error. Its log says where.");
}

/** For a caller with no credential. A driver's words may name a host, a user or a folder. */
export function publicProblemOf(error: unknown): Problem {
  const whole = problemOf(error);
  const quotesCause = error instanceof AskfirstError && error.cause !== undefined;
  if (whole.status < 500 || !quotesCause) return whole;
  return problem(whole.code, "The store or its keys cannot be read.");
}

export function problemResponse(body: Problem, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(body), {
    status: body.status,
    headers: {
      "content-type": PROBLEM_TYPE,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      ...(body.status === 401 && { "www-authenticate": "Bearer" }),
      ...(["store_unavailable", "overloaded", "rate_limited"].includes(body.code) && {
        "retry-after": "1",
      }),
      ...headers,
    },
  });
}
