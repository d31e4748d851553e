import { indexBy, violationKinds } from "./checker/history.ts";
import type { Run } from "./run.ts";

function tally<Item>(items: Item[], nameOf: (item: Item) => string): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of items.map(nameOf).sort()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function section(heading: string, counts: Record<string, number | string>): string {
  const lines = Object.entries(counts).map(([name, count]) => `  ${name.padEnd(44)}${String(count).padStart(14)}`);
  return [heading, ...lines].join("\n");
}

export function summarise({ seed, actions, faults, naive, history, verdict }: Run): string {
  const { calls, receipts, effects, trail, queue } = history;
  const found = tally(verdict.violations, ({ kind }) => kind);
  const queued = new Set(queue);
  return [
    section(`Seed ${seed}`, { actions, calls: calls.length, operations: receipts.length, "audit rows": trail.length }),
    section("Faults", faults),
    section(
      "Replies",
      tally(calls, ({ reply }) => reply?.state ?? "(an error, or none in time)"),
    ),
    section(
      "Receipts",
      tally(receipts, ({ state }) => state),
    ),
    section(
      "Left for a person",
      tally(
        receipts.filter(({ operationId }) => queued.has(operationId)),
        ({ tool, state }) => `${tool}, ${state}`,
      ),
    ),
    section("Violations", Object.fromEntries(violationKinds.map((kind) => [kind, found[kind] ?? 0]))),
    section("Unknowns with a read-back", {
      "settled with no person": `${verdict.unknowns - verdict.unsettled.length} of ${verdict.unknowns}`,
    }),
    section("Duplicate effects", {
      "through Onceward": `${found.duplicate_effect ?? 0} of ${effects.length}`,
      "from a client that retries on timeouts": `${naive.duplicates} of ${naive.effects}`,
    }),
    verdict.passed ? "Passed." : "FAILED.",
  ].join("\n\n");
}

/** Each violation and unsettled operation, with all that every party recorded about its action. */
export function dossiers({ history, verdict }: Run, limit: number) {
  const receivedOf = indexBy(history.received, ({ reference }) => reference);
  const unsettled = verdict.unsettled.map((operationId) => ({ kind: "unsettled", operationId, action: undefined }));
  return [...verdict.violations, ...unsettled].slice(0, limit).map((finding) => {
    const action =
      finding.action ??
      receivedOf(finding.operationId)[0]?.action ??
      history.calls.find(({ reply }) => reply?.operationId && reply.operationId === finding.operationId)?.action;
    const ofAction = <Item extends { action: string }>(items: Item[]) => items.filter((item) => item.action === action);
    const [calls, received, effects] = [ofAction(history.calls), ofAction(history.received), ofAction(history.effects)];
    const ids = new Set([
      finding.operationId,
      ...received.map(({ reference }) => reference),
      ...calls.map(({ reply }) => reply?.operationId),
    ]);
    const ofOperations = <Item extends { operationId?: string }>(items: Item[]) =>
      items.filter(({ operationId }) => operationId && ids.has(operationId));
    return {
      ...finding,
      calls,
      received,
      effects,
      receipts: ofOperations(history.receipts),
      trail: ofOperations(history.trail),
    };
  });
}
