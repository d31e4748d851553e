import { createHash } from "node:crypto";
import { portableName } from "@onceward/contracts";

// One name outside a provider's pattern makes it reject the whole request, and the user gets no reply at all.
// So `sanitise` stays beside the patterns that it must meet, and a property test holds them together.
// Tools meet `portableName`, which also checks configuration. Properties may start with an underscore as well.
export const portableProperty = /^(?!__proto__$)[a-zA-Z_][a-zA-Z0-9_]{0,63}$/;
const maxLength = 64;

const spelledOut: Record<string, string> = { "<": "_lt_", ">": "_gt_", "=": "_eq_" };

function sanitise(name: string, prefix: string): string {
  const words = name
    .slice(0, 4 * maxLength)
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .replace(/[<>=]/g, (sign) => spelledOut[sign] ?? "_")
    .match(/[a-zA-Z0-9]+/g);
  const joined = words?.join("_") ?? "";
  return /^[a-zA-Z]/.test(joined) ? joined : `${prefix}${joined && "_"}${joined}`;
}

/** A name that is portable already never changes. The others depend only on themselves, unless two would clash. */
function portableNames(names: Iterable<string>, pattern: RegExp, prefix: string): Map<string, string> {
  const chosen = new Map([...names].map((name) => [name, pattern.test(name) ? name : sanitise(name, prefix)]));
  const uses = new Map<string, number>();
  for (const candidate of chosen.values()) uses.set(candidate, (uses.get(candidate) ?? 0) + 1);
  for (const [name, candidate] of chosen) {
    const losesMeaning = candidate.length > maxLength || /[^ -~]/.test(name);
    if (pattern.test(name) || (uses.get(candidate) === 1 && !losesMeaning)) continue;
    let unique = withDigest(candidate, name);
    while (uses.has(unique)) unique = withDigest(candidate, unique);
    uses.set(unique, 1);
    chosen.set(name, unique);
  }
  return chosen;
}

function withDigest(candidate: string, source: string): string {
  const digest = createHash("sha256").update(source, "utf16le").digest("hex").slice(0, 8);
  return `${candidate.slice(0, maxLength - digest.length - 1)}_${digest}`;
}

/** Distinct names that every model API accepts, by remote name. */
export const portableToolNames = (names: string[]) => portableNames(names, portableName, "tool");

export const portablePropertyNames = (names: Iterable<string>) => portableNames(names, portableProperty, "field");
