import { falseClaims, falseRefusals } from "./claims.ts";
import { duplicateEffects } from "./effects.ts";
import type { History, Receipt, Violation } from "./history.ts";
import { lostAuditRows, lostOperations, unattendedOperations } from "./records.ts";

export type Verdict = {
  passed: boolean;
  violations: Violation[];
  /** Requests of tools with a read-back whose outcome was not known, and those of them that still are not. */
  unknowns: number;
  unsettled: string[];
};

const requiredShareSettled = 0.99;
const certain = ["succeeded", "failed", "not_applied", "not_sent"];

type Step = Receipt["steps"][number];

const wasUnknown = ({ state, attempts, evidence }: Step) =>
  state === "unknown" ||
  attempts.some(({ outcome }) => outcome === "ambiguous" || outcome === "lease_expired") ||
  evidence.some(({ source, finding }) => source.endsWith("reply") && finding === "inconclusive");

const settledAlone = ({ state, evidence }: Step) =>
  certain.includes(state) && !evidence.some(({ source }) => source === "person");

export function check(history: History): Verdict {
  const violations = [
    ...duplicateEffects(history.effects),
    ...falseClaims(history),
    ...falseRefusals(history),
    ...lostOperations(history),
    ...unattendedOperations(history),
    ...lostAuditRows(history),
  ];
  const unknowns = history.receipts
    .filter(({ tool }) => history.tools[tool]?.readBack)
    .flatMap(({ operationId, steps }) => steps.filter(wasUnknown).map((step) => ({ operationId, step })));
  const unsettled = unknowns.filter(({ step }) => !settledAlone(step)).map(({ operationId }) => operationId);
  const passed =
    violations.length === 0 && unknowns.length - unsettled.length >= unknowns.length * requiredShareSettled;
  return { passed, violations, unknowns: unknowns.length, unsettled };
}
