import { type CallState, isSuccess, type Receipt } from "@onceward/contracts";
import { exitCodes } from "./exit.ts";
import { fields, table } from "./output.ts";

export function exitCodeFor(state: CallState): number {
  if (isSuccess(state)) return exitCodes.ok;
  return state === "unknown" || state === "in_progress" || state === "partial"
    ? exitCodes.unresolved
    : exitCodes.failed;
}

export function renderReceipt(receipt: Receipt): string {
  const { approval, decision, steps } = receipt;
  const evidence = steps.flatMap(({ name, evidence }) => evidence.map((piece) => ({ step: name, ...piece })));
  const remedies = Object.entries(receipt.remedies).filter(([, { possible }]) => possible);
  return [
    fields({
      operation: receipt.operationId,
      state: receipt.state,
      reason: receipt.reason,
      tool: `${receipt.tool} (version ${decision.mappingVersion}, ${receipt.tier}) on ${receipt.connection}`,
      subject: receipt.subject,
      conversation: receipt.conversationId,
      arguments: receipt.arguments,
      data: receipt.data,
      created: receipt.createdAt,
      approval: approval && [approval.state, approval.by?.name, approval.note].filter(Boolean).join(", "),
      "agent may say": receipt.answer.say,
      "evidence version": receipt.evidenceVersion,
      remedies: remedies.length > 0 ? remedies.map(([remedy]) => remedy) : undefined,
    }),
    table(steps, {
      step: ({ name }) => name,
      state: ({ state }) => state,
      reason: ({ reason }) => reason,
      attempts: ({ attempts }) => attempts.map(({ outcome, cause }) => (cause ? `${outcome} (${cause})` : outcome)),
    }),
    table(
      evidence,
      {
        at: ({ at }) => at,
        step: ({ step }) => step,
        source: ({ source }) => source,
        finding: ({ finding }) => finding,
        why: ({ note, reason }) => note ?? reason,
      },
      "No evidence yet.",
    ),
  ].join("\n\n");
}
