import { z } from "zod";
import { limits } from "./limits.ts";
import { expression } from "./remote-call.ts";

/** A path to scalar leaves: `total`, `orders[].state` through a list, `cards.*.status` through a keyed map. */
export const fieldPath = z
  .string()
  .max(512)
  .regex(
    /^(?:[^.[\]]+|\[(?:"[^"]+")?\])(?:\.[^.[\]]+|\[(?:"[^"]+")?\])*$/,
    'Write a path such as total, orders[].state, cards.*.status or links["a.b"]',
  );

/** How to ask the provider for its next page. */
const paging = z.strictObject({
  next: expression.describe("What to send for the next page; null, false or empty after the last"),
  argument: z.string().min(1).describe("Where it goes, written like a key of `bind`, or the name of a query parameter"),
  first: z
    .union([z.string().min(1), z.number()])
    .optional()
    .describe("What to send for the first page, if anything"),
});

export const output = z.strictObject({
  fields: z.array(fieldPath).max(500),
  required: z.array(fieldPath).max(500).optional().describe("Without one of them the answer is invalid_response"),
  rename: z.record(fieldPath, z.string().min(1).max(64)).optional(),
  computed: z.record(fieldPath, expression).optional().describe("`item` is the enclosing item of a list or map"),
  units: z.record(fieldPath, z.string().min(1).max(64)).optional().describe("Shown as { value, unit }"),
  sourceIds: z.array(fieldPath).optional().describe("The provider's id of each record; required, shown as sourceId"),
  asOf: expression.optional().describe("When the provider says its data was true; else the time of its answer"),
  empty: expression.optional().describe("Holds when the reply, even an error, means that there is nothing"),
  complete: expression.optional().describe("Holds when the provider's answer is not just a part"),
  paging: paging.optional(),
  maxItems: z.int().positive().default(50),
  maxBytes: z.int().min(256).max(limits.replyBytes).default(16_384),
});
export type Output = z.infer<typeof output>;

/** Starts every cursor that an answer carries. */
export const cursorPrefix = "more_";
