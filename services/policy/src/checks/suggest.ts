import { closest, distance } from "fastest-levenshtein";

/** The end of a sentence about an unknown name: the likely one, or else the choice if it is short. */
export function suggest(unknown: string, known: string[]): string {
  if (known.length === 0) return "";
  const nearest = closest(unknown, known);
  if (distance(unknown, nearest) <= Math.max(2, unknown.length / 3)) return `. Did you mean ${nearest}?`;
  return known.length <= 12 ? `. There is: ${known.join(", ")}` : "";
}
