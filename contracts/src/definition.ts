import { z } from "zod";
import { jsonObject } from "./json.ts";

/**
 * How a list or an object is written into a query or a form. Without one, a list repeats its name and an object is
 * written as `name[key]`. `indexed` writes `name[0]`; `spread` makes each of an object's keys a name of its own.
 */
export const valueStyle = z.enum(["comma", "space", "pipe", "indexed", "spread", "json"]);
export type ValueStyle = z.infer<typeof valueStyle>;

/** Where the arguments of an OpenAPI operation go. Each `name` is the wire's. */
export const httpBinding = z.object({
  method: z.string(),
  path: z.string(),
  parameters: z.array(
    z.object({
      argument: z.string(),
      name: z.string(),
      in: z.enum(["path", "query", "header"]),
      style: valueStyle.optional(),
    }),
  ),
  body: z
    .object({
      argument: z.string(),
      encoding: z.enum(["json", "form"]),
      mediaType: z.string().optional(),
      styles: z.record(z.string(), valueStyle).optional(),
    })
    .optional(),
  idempotencyHeader: z.string().optional().describe("The header for an idempotency key. It is never an argument"),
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
  execution: jsonObject.optional(),
  http: httpBinding.optional(),
});
export type Definition = z.infer<typeof definition>;
