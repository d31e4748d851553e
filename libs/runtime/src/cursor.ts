import { Problem } from "@onceward/contracts";
import type { z } from "zod";

/** Makes a page from a query for `limit + 1` rows: the extra row shows that there is more. */
export function toPage<Row>(rows: Row[], limit: number, positionOf: (row: Row) => unknown) {
  const items = rows.slice(0, limit);
  const last = rows.length > limit ? items.at(-1) : undefined;
  return { items, nextCursor: last && encodeCursor(positionOf(last)) };
}

export const encodeCursor = (position: unknown) => Buffer.from(JSON.stringify(position)).toString("base64url");

export function decodeCursor<Position>(
  cursor: string | undefined,
  position: z.ZodType<Position>,
): Position | undefined {
  if (!cursor) return undefined;
  try {
    return position.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw Problem.invalid([{ path: ["cursor"], message: "Pass the nextCursor of the previous page unchanged" }]);
  }
}
