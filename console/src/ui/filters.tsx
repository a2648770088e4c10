import type { PolicyTable } from "../../../src/server/console/replies.ts";
import { useWords } from "../app/reader.ts";
import { useOnce } from "../app/server.ts";
import { common } from "../words/common.ts";
import { Select } from "./controls.tsx";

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
  const w = useWords(common);
  const tools = useOnce<PolicyTable>("policy").data?.tools ?? [];
  return (
    <Filter
      label={w.tool}
      any={w.anyTool}
      options={tools.map(({ name }) => [name, name])}
      {...props}
    />
  );
}
