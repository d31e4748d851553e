import { type ReactNode, useState } from "react";
import { useFilters } from "./address.ts";
import { Button } from "./button.tsx";
import { type Option, Options } from "./fields.tsx";

type FilterProps = { name: string; label: string };

export function FilterBar({ children, end }: { children: ReactNode; end?: ReactNode }) {
  const [filters, change] = useFilters();
  const names = Object.keys(filters).filter((name) => name !== "cursor");
  return (
    <div className="filter-bar">
      <search className="row">
        {children}
        {names.length > 0 && (
          <Button variant="quiet" onClick={() => change(Object.fromEntries(names.map((name) => [name, undefined])))}>
            Clear
          </Button>
        )}
      </search>
      {end && <div className="row">{end}</div>}
    </div>
  );
}

/** Takes effect on Enter, or on leaving it. `instant` is for lists that are filtered in the browser. */
export function TextFilter({ name, label, instant }: FilterProps & { instant?: boolean }) {
  const [filters, change] = useFilters();
  const [typed, setTyped] = useState<string>();

  function apply(): void {
    if (typed !== undefined) change({ [name]: typed.trim() });
    setTyped(undefined);
  }

  return (
    <label className={filters[name] ? "filter set" : "filter"}>
      {label}
      <input
        value={typed ?? filters[name] ?? ""}
        placeholder="any"
        spellCheck={false}
        onChange={({ target }) =>
          instant ? change({ [name]: target.value }, { replace: true }) : setTyped(target.value)
        }
        onBlur={apply}
        onKeyDown={({ key }) => key === "Enter" && apply()}
      />
    </label>
  );
}

export function SelectFilter({
  name,
  label,
  options,
  unset = "any",
}: FilterProps & { options: readonly Option[]; unset?: string }) {
  const [filters, change] = useFilters();
  const value = filters[name];
  // A link may name a value that is no longer on offer. It still filters, so it must still show.
  const isListed = !value || options.some((option) => [option].flat()[0] === value);
  return (
    <label className={value ? "filter set" : "filter"}>
      {label}
      <select value={value ?? ""} onChange={({ target }) => change({ [name]: target.value })}>
        <Options of={[["", unset], ...options, ...(isListed ? [] : [value])]} />
      </select>
    </label>
  );
}

function toLocalInput(at = ""): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Shown in local time and kept in UTC, so that a link means the same to everyone. */
export function TimeFilter({ name, label }: FilterProps) {
  const [filters, change] = useFilters();
  const shown = toLocalInput(filters[name]);
  const apply = (value: string) => value !== shown && change({ [name]: new Date(value).toJSON() });
  return (
    <label className={shown ? "filter set" : "filter"}>
      {label}
      <input
        key={shown}
        type="datetime-local"
        defaultValue={shown}
        onBlur={({ target }) => apply(target.value)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && apply(currentTarget.value)}
      />
    </label>
  );
}

export function Pager({ next, children }: { next: string | undefined; children?: ReactNode }) {
  const [{ cursor }, change] = useFilters();
  if (!cursor && !next && !children) return null;

  function turnTo(page: string | undefined): void {
    change({ cursor: page });
    scrollTo(0, 0);
  }

  return (
    <div className="pager">
      <span className="muted">{children}</span>
      <div className="row">
        {cursor && <Button onClick={() => turnTo(undefined)}>First page</Button>}
        {next && <Button onClick={() => turnTo(next)}>Next page</Button>}
      </div>
    </div>
  );
}

const pageRows = 50;

/** One page of a list that is held in the browser. */
export function usePageOf<Row>(all: Row[]): { rows: Row[]; next: string | undefined } {
  const [{ cursor }] = useFilters();
  const start = Number(cursor) < all.length ? Number(cursor) : 0;
  const end = start + pageRows;
  return { rows: all.slice(start, end), next: end < all.length ? String(end) : undefined };
}
