import type { Json } from "@onceward/contracts";

export const jsonTypes = ["object", "array", "string", "number", "integer", "boolean", "null"] as const;
export type JsonType = (typeof jsonTypes)[number];

export const lowerBounds = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"] as const;
export const upperBounds = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"] as const;

/** What a schema says of one value, leaving its members and its subschemas aside. */
export type Constraints = Partial<Record<(typeof lowerBounds | typeof upperBounds)[number], number>> & {
  types?: JsonType[];
  enum?: Json[];
  multipleOf?: number;
  pattern?: string;
  format?: string;
  uniqueItems?: boolean;
  description?: string;
  default?: Json;
};

/** A JSON Schema of any draft, in one spelling. References are links, so rules may form cycles. */
export type Rule = Constraints & {
  properties?: Map<string, Rule>;
  required?: string[];
  patternProperties?: Map<string, Rule>;
  additionalProperties?: Rule;
  propertyNames?: Rule;
  dependents?: Map<string, Rule>;
  prefixItems?: Rule[];
  items?: Rule;
  contains?: Rule;
  allOf?: Rule[];
  anyOf?: Rule[];
  oneOf?: Rule[];
  not?: Rule;
  condition?: { when: Rule; met: Rule; unmet: Rule };
};

export const anything: Rule = {};
export const nothing: Rule = { types: [] };

/** The rules that apply to the very value that this one applies to. */
export function rulesInPlace({ allOf = [], anyOf = [], oneOf = [], not, condition, dependents }: Rule): Rule[] {
  return [
    ...allOf,
    ...anyOf,
    ...oneOf,
    ...(not ? [not] : []),
    ...Object.values(condition ?? {}),
    ...(dependents?.values() ?? []),
  ];
}

export function typeOf(value: Json): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : (typeof value as JsonType);
}

export function admits(types: readonly JsonType[] | undefined, type: JsonType): boolean {
  return !types || types.includes(type) || (type === "integer" && types.includes("number"));
}
