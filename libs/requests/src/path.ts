import type { Json, JsonObject } from "@onceward/contracts";
import { Unbuildable } from "./unbuildable.ts";

const placeholder = /\{([^{}/]+)\}/g;
// Tomcat drops what follows a semicolon before it resolves dots.
const dotSegment = /(^|\/)(\.|%2e){1,2}($|\/|;|%3b)/i;
// Encoding a slash is not enough: WSGI servers decode a path before they route it, and some proxies decode twice.
const leavesSegment = /[/\\\p{Cc}\p{Surrogate}]|%(2e|2f|5c)/iu;

export const placeholdersOf = (path: string) => [...path.matchAll(placeholder)].map(([, name]) => name as string);

/** What is wrong with a path as a mapping or an OpenAPI document writes it, if anything. */
export function checkPath(path: string): string | undefined {
  const fixed = path.replace(placeholder, "x");
  if (!fixed.startsWith("/") || fixed.startsWith("//")) return "A path starts with exactly one /";
  if (/[?#]/.test(fixed)) return "A path holds no ? or #; query parameters go in `query`";
  if (/[\\{}\p{Cc}\p{Surrogate}]/u.test(fixed)) return "A path holds no backslash, control character or stray brace";
  return dotSegment.test(fixed) ? "A path holds no . or .. segment" : undefined;
}

export function fillPath(template: string, values: JsonObject): string {
  const fault = checkPath(template);
  if (fault) throw new Unbuildable(fault);
  const path = template
    .replace(placeholder, (_, name: string) => segment(name, Object.hasOwn(values, name) ? values[name] : undefined))
    .replace(/[^\x21-\x7e]+/gu, encodeURIComponent);
  if (dotSegment.test(path)) throw new Unbuildable("A path parameter would leave its segment");
  return path;
}

function segment(name: string, value: Json | undefined): string {
  if (value === undefined || typeof value === "object" || value === "") {
    throw new Unbuildable(`The path parameter ${name} needs text or a number`);
  }
  if (leavesSegment.test(String(value))) throw new Unbuildable(`The path parameter ${name} would leave its segment`);
  return encodeURIComponent(value);
}
