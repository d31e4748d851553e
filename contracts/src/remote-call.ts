import { z } from "zod";
import { limits } from "./limits.ts";
import { connectionName } from "./names.ts";

export const expression = z.string().min(1).max(limits.expressionCharacters).describe("A CEL expression");

/** JSON in which every string is an expression. */
export type Template = string | number | boolean | null | Template[] | { [key: string]: Template };
export const template: z.ZodType<Template, Template> = z.lazy(() =>
  z.union([expression, z.number(), z.boolean(), z.null(), z.array(template), z.record(z.string(), template)]),
);
export const templates = z.record(z.string(), template);

/** A hand-written request to a connection of kind http. */
export const requestTemplate = z.strictObject({
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]),
  path: z.string().startsWith("/").describe("Below the connection's URL. Each {name} is one segment, from `params`"),
  params: templates.optional(),
  query: templates.optional(),
  headers: templates.optional(),
  json: template.optional(),
  form: templates.optional(),
});
export type RequestTemplate = z.infer<typeof requestTemplate>;

/** What to call: a discovered tool with its arguments, or a hand-written request. */
export const remoteCall = z.strictObject({
  connection: connectionName.optional().describe("Defaults to the tool's connection"),
  remote: z.string().min(1).optional(),
  arguments: templates.optional(),
  request: requestTemplate.optional(),
});
export type RemoteCall = z.infer<typeof remoteCall>;
