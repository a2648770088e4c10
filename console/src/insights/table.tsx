import type { ReactNode } from "react";

interface TableProps {
  label: string;
  /** The first names the rows, and the rest their cells. */
  headings: readonly string[];
  rows: readonly { key: string; name: ReactNode; cells: readonly ReactNode[] }[];
  numeric?: boolean;
}

export function Table({ label, headings, rows, numeric }: TableProps) {
  const rest = headings.slice(1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <section className="sheet" aria-label={label} tabIndex={0}>
      <table className={numeric ? "numeric" : undefined}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, name, cells }) => (
            <tr key={key}>
              <th scope="row">{name}</th>
              {rest.map((heading, at) => (
                <td key={heading}>{cells[at]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
