import { limits } from "@onceward/contracts";
import { type Columns, print, table } from "./output.ts";

type FetchPage<Item> = (page: { cursor?: string; limit: number }) => Promise<{ items: Item[]; nextCursor?: string }>;

/** Fetches pages up to `--limit`, and prints them as a table or as `{ items }`. */
export async function printPages<Item>(
  options: { json?: boolean; limit: number },
  fetchPage: FetchPage<Item>,
  columns: Columns<Item>,
  whenEmpty?: string,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetchPage({ cursor, limit: Math.min(options.limit - items.length, limits.pageItems) });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor !== undefined && items.length < options.limit);
  print(options, { items, nextCursor: cursor }, () => table(items, columns, whenEmpty));
  if (cursor !== undefined) console.error(`There are more than these ${items.length}. Raise --limit to see them.`);
  return items;
}
