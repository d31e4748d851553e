import type { CheckResult, Remedy } from "@onceward/contracts";

export function checkResult(changes: Partial<CheckResult> = {}, ...possible: Remedy[]): CheckResult {
  const remedies = (["read_back", "resend", "continue", "compensate", "resolve"] as const).map((remedy) => [
    remedy,
    { possible: possible.includes(remedy) },
  ]);
  return {
    operationId: crypto.randomUUID(),
    org: "acme",
    tool: "refund",
    connection: "bank",
    tier: "low",
    state: "unknown",
    unresolved: true,
    version: 2,
    evidenceVersion: 1,
    createdAt: new Date().toISOString(),
    changedAt: new Date().toISOString(),
    interrupted: false,
    remedies: Object.fromEntries(remedies),
    ...changes,
  };
}
