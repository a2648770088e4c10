import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { AskfirstError } from "../../../src/fault.ts";
import type { Found } from "../../../src/operations/console-replies.ts";

/** Queries whose key starts with this are read again whenever the gate reports a change. */
const LIVE = "live";
const RECONNECT_MS = 3000;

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

export async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const response = await fetch(`console/${path}`, {
    method,
    headers: { "x-askfirst-console": "1", "content-type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => undefined);
  const reply = await response?.json().catch(() => undefined);
  if (response?.ok) return reply;
  if (response?.status === 401 && path !== "me")
    void queries.refetchQueries({ queryKey: [LIVE, "me"] });
  throw new AskfirstError(reply?.code ?? "unreachable", reply?.detail ?? "");
}

export function refresh(): Promise<void> {
  return queries.invalidateQueries({ queryKey: [LIVE] });
}

/** With a `body`, it asks a question that is too large for an address. */
export function useLive<Reply>(path: string, body?: object) {
  const queryFn = () => call<Reply>(body ? "POST" : "GET", path, body);
  return useQuery({ queryKey: [LIVE, path, body], queryFn, gcTime: 0 });
}

/** For what is costly or audited to read: once each time a page opens. */
export function useOnce<Reply>(path: string, enabled = true) {
  const queryFn = () => call<Reply>("GET", path);
  return useQuery({ queryKey: [path], queryFn, enabled, staleTime: Infinity, gcTime: 0 });
}

export function usePages<Item>(path: string, filters: Record<string, string>, live = true) {
  const given = Object.entries(filters).filter(([, value]) => value !== "");
  const query = useInfiniteQuery({
    queryKey: [live ? LIVE : "pages", path, given],
    initialPageParam: "",
    queryFn: ({ pageParam }) => {
      const search = new URLSearchParams(pageParam ? [...given, ["cursor", pageParam]] : given);
      return call<Found<Item>>("GET", `${path}?${search}`);
    },
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { query, items: query.data?.pages.flatMap((page) => page.items) ?? [] };
}

/** A change. Whether it works or not, the page then shows what the gate now holds. */
export function useChange<Input = void, Reply = unknown>(send: (input: Input) => Promise<Reply>) {
  return useMutation({ mutationFn: send, onSettled: () => refresh() });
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
        await refresh();
      }
      reading = false;
    }
    function connect() {
      source?.close();
      clearTimeout(retry);
      // A browser has six connections to a host, and tabs in the background must not hold them.
      if (document.hidden) return;
      source = new EventSource("console/changes");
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
