import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { AskfirstError } from "../../../src/fault.ts";
import type { Page } from "../../../src/operations/api.ts";
import { partsOf, requestOf } from "../../../src/operations/methods.ts";
import type { ConsoleName, ReplyOf, Table } from "../../../src/operations/table.ts";

/** Queries whose key starts with this are read again whenever the gate reports a change. */
export const LIVE = "live";
const RECONNECT_MS = 3000;
/** After a round of reads that took longer than this, the page rests three times as long. */
const SLOW_ROUND_MS = 500;

/** How often to read what also changes unreported: as time passes, or as a delivery fails. */
const POLL_MS: Partial<Record<ConsoleName, number>> = {
  deadLetters: 3000,
  failingDeliveries: 3000,
  holds: 15_000,
  budgets: 30_000,
  overview: 30_000,
};

export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: (count, error) => count < 2 && hasCode(error, "unreachable") },
    // A vote that waited for the network to return could land long after the person left.
    mutations: { networkMode: "always" },
  },
});

export function hasCode(error: unknown, code: AskfirstError["code"]): boolean {
  return error instanceof AskfirstError && error.code === code;
}

/** The route's parameter if it has one, and then the query or the body. */
type Args<N extends ConsoleName> = Table[N]["route"] extends `${string}{${string}`
  ? [id: string, input?: object]
  : [input?: object];

export function urlOf<N extends ConsoleName>(name: N, ...args: Args<N>): string {
  return `console${requestOf(name, partsOf(name, args)).path}`;
}

export async function call<N extends ConsoleName>(name: N, ...args: Args<N>): Promise<ReplyOf<N>> {
  const { method, path, body } = requestOf(name, partsOf(name, args));
  const response = await fetch(`console${path}`, {
    method,
    headers: { "x-askfirst-console": "1", "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  const reply = await response?.json().catch(() => undefined);
  if (response?.ok) return reply;
  if (response?.status === 401 && name !== "me")
    void queries.refetchQueries({ queryKey: [LIVE, "me"] });
  throw new AskfirstError(reply?.code ?? "unreachable", reply?.detail ?? "");
}

export function refresh(): Promise<void> {
  return queries.invalidateQueries({ queryKey: [LIVE] });
}

function fresh(name: ConsoleName) {
  return { gcTime: 0, refetchInterval: POLL_MS[name] ?? false } as const;
}

export function useLive<N extends ConsoleName>(name: N, ...args: Args<N>) {
  const queryFn = () => call(name, ...args);
  return useQuery({ queryKey: [LIVE, name, ...args], queryFn, ...fresh(name) });
}

/** For what is audited to read, or never changes: once each time a page opens. */
export function once<N extends ConsoleName>(name: N, ...args: Args<N>) {
  const queryFn = () => call(name, ...args);
  return { queryKey: [name, ...args], queryFn, staleTime: Infinity, gcTime: 0 };
}

export function useOnce<N extends ConsoleName>(name: N, ...args: Args<N>) {
  return useQuery(once(name, ...args));
}

type Listing = { [N in ConsoleName]: ReplyOf<N> extends Page<unknown> ? N : never }[ConsoleName];

export function usePages<N extends Listing>(name: N, filters: Record<string, string>, live = true) {
  const given = Object.entries(filters).filter(([, value]) => value !== "");
  const query = useInfiniteQuery({
    queryKey: [live ? LIVE : "pages", name, given],
    initialPageParam: "",
    queryFn: ({ pageParam }): Promise<Page<ReplyOf<N>["items"][number]>> =>
      call<Listing>(name, { ...Object.fromEntries(given), cursor: pageParam || undefined }),
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    ...fresh(name),
  });
  return { query, items: query.data?.pages.flatMap((page) => page.items) ?? [] };
}

/**
 * A change. Whether it works or not, the page then shows what the gate now holds. Until it does, the
 * same change is not sent again: `isPending` comes a render too late to stop a second click.
 */
export function useChange<Input = void, Reply = unknown>(send: (input: Input) => Promise<Reply>) {
  const underWay = useRef(new Set<string>()).current;
  const change = useMutation({
    mutationFn: send,
    onSettled: (_reply, _error, input) =>
      refresh().finally(() => underWay.delete(JSON.stringify([input]))),
  });
  function mutate(input: Input): void {
    const key = JSON.stringify([input]);
    if (underWay.has(key)) return;
    underWay.add(key);
    change.mutate(input);
  }
  return { ...change, mutate };
}

/** Keeps live queries fresh, and says whether the gate can be heard. */
export function useChanges(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: number | undefined;
    let reading = false;
    let behind = false;
    // One round at a time: a new one would cancel a slow read, and on a busy gate none would end.
    async function catchUp() {
      behind = true;
      if (reading) return;
      reading = true;
      while (behind) {
        behind = false;
        const began = performance.now();
        await refresh();
        const took = performance.now() - began;
        if (took > SLOW_ROUND_MS) await new Promise((rested) => setTimeout(rested, 3 * took));
      }
      reading = false;
    }
    function connect() {
      source?.close();
      clearTimeout(retry);
      // A browser has six connections to a host, and tabs in the background must not hold them.
      if (document.hidden) return;
      source = new EventSource(urlOf("changes"));
      source.onmessage = () => {
        setConnected(true);
        void catchUp();
      };
      source.onerror = () => {
        source?.close();
        setConnected(false);
        void queries.refetchQueries({ queryKey: [LIVE, "me"] });
        retry = window.setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      source?.close();
      clearTimeout(retry);
    };
  }, []);
  return connected;
}
