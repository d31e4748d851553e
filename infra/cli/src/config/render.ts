import type { ConfigChange, ConfigOutcome, Difference } from "@onceward/contracts";
import { plain } from "../output.ts";

export function diffLines(diff: Difference[]): string[] {
  return diff.flatMap(({ path, before, after }) => {
    const line = (sign: string, value: unknown) =>
      value === undefined ? [] : [plain(`    ${sign} ${path.join(".")}: ${JSON.stringify(value)}`)];
    return [...line("-", before), ...line("+", after)];
  });
}

const signs: Record<ConfigChange["action"], string> = {
  added: "+",
  removed: "-",
  changed: "~",
  suspended: "!",
  resumed: "~",
};

/** `conclusion` is said only if something changes. */
export function renderOutcome({ changes, suspended }: ConfigOutcome, conclusion: string): string {
  const lines = changes.flatMap(({ kind, name, action, diff }) => [
    `${signs[action]} ${kind} ${name}: ${action}`,
    ...diffLines(diff),
  ]);
  lines.push(changes.length === 0 ? "No changes." : conclusion);
  if (suspended.length > 0) lines.push(`Suspended until reviewed with \`onceward drift\`: ${suspended.join(", ")}`);
  return lines.join("\n");
}
