import { z } from "zod";
import { expression } from "./remote-call.ts";

/** A path to scalar leaves: `total`, `orders[].state` through a list, `cards.*.status` through a keyed map. */
export const fieldPath = z.string().min(1).max(512);

export const output = z.strictObject({
  fields: z.array(fieldPath),
  required: z.array(fieldPath).optional(),
  rename: z.record(fieldPath, z.string()).optional(),
  computed: z.record(fieldPath, expression).optional(),
  maxItems: z.int().positive().default(50),
  maxBytes: z.int().min(256).default(16_384),
});
export type Output = z.infer<typeof output>;
