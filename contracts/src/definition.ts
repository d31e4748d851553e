import { z } from "zod";
import { jsonObject } from "./json.ts";

/** Where the arguments of an OpenAPI operation go. Names are the wire's; values name an argument. */
export const httpBinding = z.object({
  method: z.string(),
  path: z.string(),
  parameters: z.array(z.object({ argument: z.string(), name: z.string(), in: z.enum(["path", "query", "header"]) })),
  body: z.object({ argument: z.string(), encoding: z.enum(["json", "form"]) }).optional(),
});
export type HttpBinding = z.infer<typeof httpBinding>;

/** A remote tool as its server describes it. All of it is a stranger's text, and all of it is pinned. */
export const definition = z.object({
  name: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: jsonObject,
  outputSchema: jsonObject.optional(),
  annotations: jsonObject.optional(),
  http: httpBinding.optional(),
});
export type Definition = z.infer<typeof definition>;
