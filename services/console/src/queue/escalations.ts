import type { Escalation } from "@onceward/contracts";

export const escalations: Record<Escalation, { name: string; advice: string }> = {
  no_read_back: {
    name: "No read-back",
    advice: "The mapping has no way to ask the provider. Find out from the customer, then resolve.",
  },
  resends_exhausted: {
    name: "Resends exhausted",
    advice: "No resend gave a clear answer. Find out from the customer, then resolve.",
  },
  needs_decision: {
    name: "Needs a decision",
    advice: "The next step cannot run by itself, or the evidence is in conflict. Continue, compensate or resolve.",
  },
  overdue: { name: "Overdue", advice: "The checks have settled nothing so far. Read the evidence." },
};
