import type { JsonObject } from "@onceward/contracts";
import { compilePattern } from "@onceward/expressions";
import { formats } from "../formats.ts";
import type { Constraints, JsonType } from "../rule.ts";
import type { Dialect, Keyword } from "./dialects.ts";

const numberKeywords: Keyword[] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];

const keywordsByType: Partial<Record<JsonType, Keyword[]>> = {
  string: ["minLength", "maxLength", "pattern", "format"],
  number: numberKeywords,
  integer: numberKeywords,
  array: ["minItems", "maxItems", "uniqueItems"],
};

/** The keywords that suit a type and a dialect. The rest are added to `notes`, so that the model still hears of them. */
export function writeConstraints(
  constraints: Constraints,
  type: JsonType,
  dialect: Dialect,
  notes: string[],
): JsonObject {
  const written: JsonObject = {};
  for (const keyword of keywordsByType[type] ?? []) {
    const value = constraints[keyword];
    if (value === undefined) continue;
    if (dialect.keywords.includes(keyword) && isPortable(keyword, value, dialect)) written[keyword] = value;
    else if (keyword === "format" && formats.has(String(value)))
      notes.push(`Must be ${formats.get(String(value))?.advice}.`);
    else if (String(value).length <= 200) notes.push(`${keyword}: ${value}.`);
  }
  return written;
}

function isPortable(keyword: Keyword, value: unknown, dialect: Dialect): boolean {
  const text = String(value);
  if (keyword === "format")
    return dialect.formats?.includes(text) ?? (text !== "currency" && text !== "e164" && text.length <= 64);
  if (keyword === "pattern") return isPortablePattern(text);
  // A count that is negative or fractional makes the whole schema invalid.
  return !/Length|Items/.test(keyword) || value === true || (Number.isSafeInteger(value) && Number(value) >= 0);
}

/** Providers and clients compile patterns with engines of their own, and one that fails can fail the request. */
function isPortablePattern(source: string): boolean {
  if (!compilePattern(source) || /\\[pP]|\(\?[^:]/.test(source)) return false;
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

const maxDescription = 1024;

/** Within the strictest limit on length, and without half a character, which some providers refuse as bad JSON. */
export function describe(text: string | undefined, notes: string[] = []): string {
  const tail = notes.join(" ").slice(0, maxDescription / 2);
  const room = maxDescription - (tail ? tail.length + 1 : 0);
  const head = text && text.length > room ? `${text.slice(0, room - 1)}…` : (text ?? "");
  return `${head} ${tail}`.replace(/\p{Surrogate}/gu, "").trim();
}
