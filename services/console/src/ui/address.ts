import { useSearchParams } from "wouter";

type Parameters = Record<string, string | undefined>;

/** A link to a page with its filters. Those without a value are left out. */
export function withQuery(path: string, parameters: Parameters): string {
  const query = new URLSearchParams(
    Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1]),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

/** A page's filters live in its address, so that every view can be shared. Changing one returns to the first page. */
export function useFilters(): [Parameters, (changes: Parameters, options?: { replace: boolean }) => void] {
  const [search, setSearch] = useSearchParams();

  function change(changes: Parameters, options?: { replace: boolean }): void {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries({ cursor: undefined, ...changes })) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setSearch(next, options);
  }

  return [Object.fromEntries([...search].filter(([, value]) => value !== "")), change];
}
