import { z } from "zod";

/**
 * The CLI reads `env` and `file` and sends the value. `sealed` stands for a value that is stored already: it is what
 * the API shows, and applying it keeps that value.
 */
export const secret = z.union(
  [
    z.string().min(1).max(32_768),
    z.strictObject({ env: z.string() }),
    z.strictObject({ file: z.string() }),
    z.strictObject({ sealed: z.literal(true) }),
  ],
  { error: "Write { env: NAME } or { file: PATH }" },
);
export type Secret = z.infer<typeof secret>;

/** A secret opens only for the place it was sealed for. */
export type SecretBinding = { org: string; connection: string; origin: string };

export type SealedSecret = { masterKeyId: string; wrappedDataKey: string; ciphertext: string };

export const auth = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("bearer"), token: secret }),
  z.strictObject({ kind: z.literal("header"), name: z.string(), value: secret }),
  z.strictObject({ kind: z.literal("basic"), username: z.string(), password: secret }),
]);
export type Auth = z.infer<typeof auth>;
