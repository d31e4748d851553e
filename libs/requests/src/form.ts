import { isJsonObject, type Json, type ValueStyle } from "@onceward/contracts";
import { Unbuildable } from "./unbuildable.ts";

export type Field = { name: string; value: Json; style?: ValueStyle };
type Pair = [name: string, text: string];

const delimiters = { comma: ",", space: " ", pipe: "|" };

/** Writes a query string or a form body. A null leaves its field out. */
export function encodeFields(fields: Field[]): string {
  const fieldOf = new Map<string, Field>();
  const encoded: string[] = [];
  for (const field of fields) {
    for (const [name, text] of pairsOf(field)) {
      // Servers differ on which of two values they take, so the model's could displace a bound one.
      if ((fieldOf.get(name) ?? field) !== field) throw new Unbuildable(`${field.name} repeats another field's name`);
      if (/\p{Surrogate}/u.test(`${name} ${text}`)) throw new Unbuildable(`${field.name} is not valid Unicode`);
      fieldOf.set(name, field);
      encoded.push(`${encodeURIComponent(name)}=${encodeURIComponent(text)}`);
    }
  }
  return encoded.join("&");
}

function pairsOf({ name, value, style }: Field): Pair[] {
  if (value === null || typeof value !== "object") return nested(name, value, false);
  switch (style) {
    case "json":
      return [[name, JSON.stringify(value)]];
    case "spread":
      return Object.entries(value).flatMap(([key, inner]) => nested(plainKey(name, key), inner, false));
    case "comma":
    case "space":
    case "pipe":
      return [[name, joined(name, Array.isArray(value) ? value : Object.entries(value).flat(), delimiters[style])]];
    default:
      return nested(name, value, style === "indexed");
  }
}

function nested(name: string, value: Json, indexed: boolean): Pair[] {
  if (value === null) return [];
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, inner]) => nested(`${name}[${plainKey(name, key)}]`, inner, true));
  }
  if (!Array.isArray(value)) return [[name, String(value)]];
  return value.flatMap((item, at) => nested(indexed || typeof item === "object" ? `${name}[${at}]` : name, item, true));
}

function plainKey(name: string, key: string): string {
  if (/[[\]]/.test(key)) throw new Unbuildable(`A key inside ${name} holds a square bracket`);
  return key;
}

function joined(name: string, items: Json[], delimiter: string): string {
  if (items.some((item) => typeof item === "object" || String(item).includes(delimiter))) {
    throw new Unbuildable(`Each item of ${name} must be text or a number without "${delimiter}"`);
  }
  return items.join(delimiter);
}
