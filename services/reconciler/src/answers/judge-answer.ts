import type { ImportedRow, Receipt } from "@onceward/contracts";
import type { CustomerAnswer } from "./read-answers.ts";
import { stepInDoubt } from "./sheet.ts";

export type Judgement = Pick<ImportedRow, "result" | "detail">;

/** What resolving an operation with this answer would come to. The ledger compares the version again as it writes. */
export function judgeAnswer(answer: CustomerAnswer, receipt: Receipt): Judgement {
  if (!receipt.unresolved) return judgeSettled(answer, receipt);
  if (receipt.evidenceVersion !== answer.evidenceVersion) {
    return { result: "evidence_changed", detail: "More was learnt after the export. Read the case, then resolve it." };
  }
  if (!receipt.remedies.resolve.possible) return { result: "refused", detail: receipt.remedies.resolve.why };
  if (!stepInDoubt(receipt)) {
    return { result: "refused", detail: "It is partly done, which a yes or no cannot settle. Open the case." };
  }
  return { result: "would_resolve" };
}

/** Only a single step is sure to be the one that the customer was asked about. */
function judgeSettled({ outcome }: CustomerAnswer, { state, steps }: Receipt): Judgement {
  const applied = state === "confirmed_success";
  const comparable = state !== "partial" && (steps.length === 1 || applied);
  return comparable && applied !== (outcome === "applied")
    ? { result: "contradicts", detail: `The ledger has settled it as ${state}. Take this up with the customer.` }
    : { result: "already_settled", detail: `It is ${state}.` };
}
