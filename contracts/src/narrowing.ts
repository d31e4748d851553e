import { z } from "zod";
import { json } from "./json.ts";

/** How one argument of a remote tool is offered to the model. */
export const narrowing = z.strictObject({
  hide: z.literal(true).optional(),
  fixed: json.optional(),
  rename: z.string().optional(),
  description: z.string().optional(),
  required: z.literal(true).optional(),
  default: json.optional(),
  enum: z.array(json).min(1).optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  maxLength: z.int().optional(),
  maxItems: z.int().optional(),
  pattern: z.string().optional(),
  format: z.string().optional(),
});
export type Narrowing = z.infer<typeof narrowing>;

export const catalogueFormat = z.enum(["mcp", "openai", "openai-responses", "anthropic", "gemini", "bedrock"]);
export type CatalogueFormat = z.infer<typeof catalogueFormat>;
