import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { createContext, useEffect, useState } from "react";
import { useLocation } from "wouter";
import type { Row } from "../../../src/operations/console-replies.ts";
import { readAddress, writeAddress } from "./address.ts";
import { useKeys } from "./keys.ts";
import { call } from "./server.ts";
import { noteMoves } from "./steady.ts";

/** The list from which an action was opened. It is kept in the browser's history, so a reload keeps it. */
export interface Trail {
  list: "inbox" | "history";
  filters: Record<string, string>;
  /** The list's address, with its filters, ticks and place. */
  back: string;
  /** Its rows as they were shown, and then those that "next" has reached. */
  order: readonly string[];
}

const ROW_LINKS = ".waiting .summary";

/** Opens a row so that its list can be found again. */
export const OpenRow = createContext<((id: string) => void) | undefined>(undefined);

export function currentTrail(): Trail {
  return history.state?.trail ?? { list: "inbox", filters: {}, back: "/", order: [] };
}

/** For a list: gives the way to open a row and, on coming back, returns to that row. */
export function usePlace(
  list: Trail["list"],
  filters: Trail["filters"],
  order: readonly string[],
  query: UseInfiniteQueryResult,
): (id: string) => void {
  const [path, navigate] = useLocation();
  const [left, setLeft] = useState(() => ({
    rows: Number(readAddress("hash", "rows")),
    at: readAddress("hash", "at"),
  }));
  const { hasNextPage, isFetching, isSuccess, fetchNextPage } = query;
  useEffect(() => {
    if (!isSuccess || isFetching) return;
    if (hasNextPage && order.length < left.rows) return void fetchNextPage();
    if (left.at === "") return;
    // If the row has been decided, the one that took its place is next.
    const links = document.querySelectorAll<HTMLElement>(ROW_LINKS);
    const link = links[Math.min(Number(left.at), links.length - 1)];
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "center" });
    noteMoves();
    setLeft({ rows: 0, at: "" });
    writeAddress("hash", { at: "" });
  }, [left, order.length, hasNextPage, isFetching, isSuccess, fetchNextPage]);

  const pages = Object(query.data).pages?.length ?? 0;
  useEffect(() => {
    if (pages > 1 && order.length >= left.rows)
      writeAddress("hash", { rows: String(order.length) });
  }, [pages, order.length, left.rows]);

  const move = (by: number) => () => {
    const links = [...document.querySelectorAll<HTMLElement>(ROW_LINKS)];
    const at = links.findIndex((link) => rowOf(link) === rowOf(document.activeElement));
    links[Math.max(0, at + by)]?.focus();
  };
  const tick = () => rowOf(document.activeElement)?.querySelector("input")?.click();
  useKeys({ j: move(1), k: move(-1), x: tick });

  return (id) => {
    writeAddress("hash", { at: String(order.indexOf(id)) });
    const trail: Trail = { list, filters, order, back: path + location.search + location.hash };
    navigate(`/actions/${id}`, { state: { trail } });
  };
}

const rowOf = (element: Element | null) => element?.closest(".row, .line");

/** The row after this one in its list, read afresh. The inbox starts again at its top. */
export async function nextIn(trail: Trail, current: Row): Promise<string | undefined> {
  const { list, order } = trail;
  const filters = Object.fromEntries(Object.entries(trail.filters).filter(([, value]) => value));
  const known = new Set([...order, current.id]);
  const ahead = order.includes(current.id) ? order.slice(order.indexOf(current.id) + 1) : [];
  const isOpen = ({ id, obstacle }: Row) => id !== current.id && (list === "history" || !obstacle);
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await call(list, { ...filters, cursor });
    rows.push(...page.items);
    cursor = page.next ?? undefined;
    const unmet = current.state === "pending" && !rows.some(({ id }) => id === current.id);
    if (cursor !== undefined && (rows.length < order.length || unmet)) continue;
    const open = new Set(rows.filter(isOpen).map(({ id }) => id));
    const later = rows.slice(rows.findLastIndex(({ id }) => known.has(id)) + 1);
    const found = ahead.find((id) => open.has(id)) ?? later.find(isOpen)?.id;
    if (found) return found;
  } while (cursor !== undefined);
  return list === "inbox" ? rows.find(isOpen)?.id : undefined;
}
