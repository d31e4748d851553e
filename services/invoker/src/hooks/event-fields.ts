import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { references } from "@onceward/expressions";

/** The places that these expressions read in an event, such as `event.amount.value`. */
export function pathsReadBy(expressions: (string | undefined)[]): string[] {
  return expressions
    .flatMap((expression) => (expression === undefined ? [] : references(expression)))
    .filter((path) => path === "event" || path.startsWith("event."));
}

/** Only what lies at or below one of `paths`, each of which starts with `event`. */
export function reducedTo(value: Json, paths: string[], here = "event"): Json {
  if (paths.includes(here)) return value;
  if (!isJsonObject(value)) return null;
  const isOnAPath = (place: string) => paths.some((path) => path === place || path.startsWith(`${place}.`));
  const kept = Object.entries(value)
    .filter(([key]) => isOnAPath(`${here}.${key}`))
    .map(([key, inner]) => [key, reducedTo(inner, paths, `${here}.${key}`)]);
  return Object.fromEntries(kept) as JsonObject;
}
