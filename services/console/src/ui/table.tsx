import type { ReactNode } from "react";
import { Link } from "wouter";
import { Text } from "./text.tsx";

type Props<Row> = {
  label: string;
  rows: Row[];
  rowKey: (row: Row) => string | number;
  /** By heading. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The headings of columns that align right. */
  right?: string[];
  href?: (row: Row) => string;
  selection?: { chosen: ReadonlySet<string>; onChange: (chosen: Set<string>) => void };
  empty?: ReactNode;
};

export function Table<Row>({ label, rows, rowKey, columns, right = [], href, selection, empty }: Props<Row>) {
  if (rows.length === 0) return empty;
  const cells = Object.entries(columns);
  const align = (heading: string) => (right.includes(heading) ? "right" : undefined);

  function checkbox(name: string, keys: string[]) {
    if (!selection) return undefined;
    const checked = keys.every((key) => selection.chosen.has(key));
    const others = [...selection.chosen].filter((key) => !keys.includes(key));
    const toggle = () => selection.onChange(new Set(checked ? others : [...others, ...keys]));
    return (
      <td className="select">
        <input type="checkbox" aria-label={name} checked={checked} onChange={toggle} />
      </td>
    );
  }

  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {checkbox("Select this page", rows.map(rowKey).map(String))}
            {cells.map(([heading]) => (
              <th key={heading} scope="col" className={align(heading)}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} data-row tabIndex={-1}>
              {checkbox(`Select ${rowKey(row)}`, [String(rowKey(row))])}
              {cells.map(([heading, cell], index) => (
                <td key={heading} className={align(heading)}>
                  {href && index === 0 ? (
                    <Link href={href(row)} className="row-link">
                      <Text>{cell(row)}</Text>
                    </Link>
                  ) : (
                    <Text>{cell(row) ?? <span className="muted">–</span>}</Text>
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
