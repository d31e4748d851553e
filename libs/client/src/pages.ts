type Page<Item> = { items: Item[]; nextCursor?: string };

/** Every item of a paged list. The next page is fetched only when it is needed. */
export async function* eachItem<Item>(fetchPage: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await fetchPage(cursor);
    yield* page.items;
    cursor = page.nextCursor;
  } while (cursor !== undefined);
}
