import type { ConfigOutcome } from "@onceward/contracts";

/** What a change of configuration did, in a line, with whatever else it caused. */
export function describeOutcome({ changes, warnings }: ConfigOutcome): string {
  const done = changes.slice(0, 5).map(({ name, action }) => `${name} ${action}`);
  const more = changes.length > done.length ? ` and ${changes.length - done.length} more` : "";
  const summary = done.length > 0 ? `Saved: ${done.join(", ")}${more}.` : "Nothing changed.";
  return [summary, ...warnings.slice(0, 2).map(({ message }) => message)].join(" ");
}
