import { z } from "zod";
import { tier } from "./tier.ts";

/** A first draft of a mapping, worked out from a definition alone. It has no effect until a person applies it. */
export const proposal = z.object({
  tier,
  confidence: z.enum(["low", "medium", "high"]),
  reasons: z.array(z.string()),
  name: z.string().describe("A name that every model API accepts, unique within the connection"),
  bind: z.record(z.string(), z.string()).describe("Arguments that the model should not choose, and their values"),
  identity: z.array(z.string()).optional(),
  resource: z.string().optional(),
  idempotencyKey: z.union([z.object({ argument: z.string() }), z.object({ header: z.string() })]).optional(),
  readBack: z.object({ remote: z.string(), arguments: z.record(z.string(), z.string()) }).optional(),
  fields: z.array(z.string()).describe("Output fields, leaving out what looks secret or personal"),
  flags: z.array(
    z.object({
      kind: z.enum(["instructions", "hidden_characters"]),
      where: z.string().describe("The place in the definition"),
      detail: z.string(),
    }),
  ),
});
export type Proposal = z.infer<typeof proposal>;
