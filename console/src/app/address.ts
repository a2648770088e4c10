import { navigate, useLocationProperty } from "wouter/use-browser-location";

/** Filters stand in the query. Ticks and the place, which may be long, in the fragment, which is never sent. */
type Part = "search" | "hash";

const read = (part: Part) => new URLSearchParams(location[part].slice(1));

/** Changes the address without adding a step to Back. An empty value is left out. */
export function writeAddress(part: Part, changes: Record<string, string>): void {
  const params = read(part);
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") params.delete(name);
    else params.set(name, value);
  }
  const url = new URL(location.href);
  url[part] = params.toString();
  if (url.href !== location.href) navigate(url, { replace: true });
}

export function readAddress(part: Part, name: string): string {
  return read(part).get(name) ?? "";
}

export function useAddress(part: Part, name: string): [string, (value: string) => void] {
  const value = useLocationProperty(() => readAddress(part, name));
  return [value, (next) => writeAddress(part, { [name]: next })];
}

/** A filter with fixed choices. Anything else in the address counts as none. */
export function useChoice<Choice extends string>(name: string, choices: readonly Choice[]) {
  const [value, set] = useAddress("search", name);
  return [choices.find((choice) => choice === value) ?? "", set] as const;
}
