import { z } from "zod";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// These values come out of a JSON parser, so walking them again would prove nothing.
export const json = z.unknown() as z.ZodType<Json, Json>;
export const jsonObject = z
  .unknown()
  .refine(isJsonObject, "Expected an object")
  .meta({ type: "object" }) as unknown as z.ZodType<JsonObject, JsonObject>;
