import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { inGroups, LARGEST_GROUP } from "../../../src/actions/group.ts";
import type { GroupRow } from "../../../src/actions/group-view.ts";
import type { Row } from "../../../src/operations/console-replies.ts";
import { call, LIVE } from "../app/server.ts";

/** An ask with its row of the table, once that has come for the same revision. */
export type Line = Row & { table?: GroupRow | undefined };

export type Group = readonly [Line, ...Line[]];

export const mayJoin = ({ table }: Line): boolean => table?.leftOut === null;

/** Whether opening it would let this person decide what the table does not. */
export const mustOpen = ({ table }: Line): boolean =>
  table?.leftOut ? !["not_found", "settled", "not_eligible"].includes(table.leftOut.code) : false;

/** Whether the last group probably goes on, and could still be approved at once. */
export function cutsGroup(rows: readonly Row[]): boolean {
  const last = inGroups(rows).find((group) => group.at(-1) === rows.at(-1));
  return rows.length < LARGEST_GROUP && last !== undefined && last.length > 1;
}

/** The inbox in the order in which it is shown. An ask that is in no group is a group of one. */
export function useGroups(rows: readonly Row[], growing: boolean) {
  const items = inGroups(rows)
    .filter((group) => group.length > 1)
    .flatMap((group) => group.map(({ id, revision }) => ({ id, revision })));
  const { data, error, refetch } = useQuery({
    queryKey: [LIVE, "previewGroup", items],
    async queryFn() {
      const read: GroupRow[] = [];
      for (let from = 0; from < items.length; from += LARGEST_GROUP) {
        const page = await call("previewGroup", { items: items.slice(from, from + LARGEST_GROUP) });
        read.push(...page.items);
      }
      return read;
    },
    enabled: !growing,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const tables = new Map(data?.map((row) => [`${row.id} ${row.revision}`, row]));
  const lines = rows.map((row) => ({ ...row, table: tables.get(`${row.id} ${row.revision}`) }));
  const groups: Group[] = inGroups(lines);
  return { groups, tables: { error, refetch } };
}
