import type { Constraints } from "../rule.ts";

export type Keyword = Exclude<keyof Constraints, "types" | "enum" | "description">;

/** What one family of model APIs accepts in a schema. What it does not accept is said in the description instead. */
export type Dialect = {
  keywords: Keyword[];
  /** Undefined where any format may be named. */
  formats?: string[];
  /** Whether it can describe a map, or a value of any type. If not, such a value travels as JSON text. */
  hasOpenValues: boolean;
  /** Whether every property must be listed as required, so that an optional one has to be nullable. */
  requiresAll?: true;
  /** Gemini's subset of OpenAPI 3.0: `nullable`, enums of strings only, and no `additionalProperties`. */
  isOpenApi?: true;
};

const inclusiveBounds: Keyword[] = ["minimum", "maximum", "minItems", "maxItems"];
const otherNumberKeywords: Keyword[] = ["exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const strictFormats = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

export const dialects = {
  jsonSchema: {
    keywords: [
      ...inclusiveBounds,
      ...otherNumberKeywords,
      "minLength",
      "maxLength",
      "pattern",
      "format",
      "uniqueItems",
      "default",
    ],
    hasOpenValues: true,
  },
  openAiStrict: {
    keywords: [...inclusiveBounds, ...otherNumberKeywords, "format"],
    formats: strictFormats,
    hasOpenValues: false,
    requiresAll: true,
  },
  anthropicStrict: { keywords: ["format"], formats: strictFormats, hasOpenValues: false },
  gemini: { keywords: [...inclusiveBounds, "format"], formats: ["date-time"], hasOpenValues: false, isOpenApi: true },
} satisfies Record<string, Dialect>;
