import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Button, SearchBox, Select } from "./controls.tsx";

/** A search and its filters, which a phone folds away so that the list comes first. */
export function Filters(props: {
  label: string;
  search: string;
  /** Whether a filter is set, and so must not start out of sight. */
  narrowed: boolean;
  onSearch(text: string): void;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(props.narrowed);
  return (
    <div className={open ? "filters" : "filters folded"}>
      <SearchBox label={props.label} value={props.search} onSearch={props.onSearch} />
      <Button
        icon={SlidersHorizontal}
        aria-label={useWords("common").filters}
        aria-expanded={open}
        onPress={() => setOpen(!open)}
      />
      {props.children}
    </div>
  );
}

interface FilterProps {
  label: string;
  any: string;
  value: string;
  onChange(value: string): void;
  options: readonly (readonly [value: string, label: string])[];
}

export function Filter({ any, options, ...rest }: FilterProps) {
  return <Select bare options={[["", any], ...options]} {...rest} />;
}

export function ToolFilter(props: Pick<FilterProps, "value" | "onChange">) {
  const w = useWords("common");
  const names = useLive("policy").data?.tools.map(({ name }) => name) ?? [];
  // A filter in force is always shown as one, also for a tool that the policy no longer has.
  const tools = new Set([...names, props.value].filter(Boolean));
  return (
    <Filter
      label={w.tool}
      any={w.anyTool}
      options={[...tools].map((name) => [name, name])}
      {...props}
    />
  );
}
