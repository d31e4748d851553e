import type { Issue } from "@onceward/contracts";
import { closest, distance } from "fastest-levenshtein";
import type { Path } from "../mappings/calls.ts";

/** A warning is shown, but does not stop a change. */
export type Finding = Issue & { warning?: true };
export type Findings = Iterable<Finding>;

export const error = (path: Path, message: string): Finding => ({ path, message });
export const warning = (path: Path, message: string): Finding => ({ path, message, warning: true });

export const below = (prefix: Path, findings: Findings): Finding[] =>
  [...findings].map((finding) => ({ ...finding, path: [...prefix, ...finding.path] }));

/** The end of a sentence about an unknown name: the likely one, or else the choice if it is short. */
export function suggest(unknown: string, known: string[]): string {
  if (known.length === 0) return "";
  const nearest = closest(unknown, known);
  if (distance(unknown, nearest) <= Math.max(2, unknown.length / 3)) return `. Did you mean ${nearest}?`;
  return known.length <= 12 ? `. There is: ${known.join(", ")}` : "";
}
