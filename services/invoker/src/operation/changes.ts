import type { Attempt, Evidence, Finding, Json } from "@onceward/contracts";
import {
  attemptsUnderKey,
  currentStep,
  iso,
  mayHaveArrived,
  type Operation,
  type Step,
  stepNamed,
} from "./operation.ts";
import { awaitsApproval } from "./status.ts";
import { move, type Signal } from "./step-machine.ts";
import { isAbsenceFinal, isBeingSent, leaseExpiresAt, sendWindowMs } from "./timing.ts";

// Everything that can happen to an operation, as pure functions. One that returns its argument changed nothing.

/** What one reply, read-back or event shows. */
export type Observation = Pick<Step, "reason" | "say" | "kept" | "reference" | "handle" | "items"> & {
  finding: Finding | "mixed";
  output?: { data: Json; complete: boolean };
};

export type AttemptEnd = Pick<Attempt, "cause" | "httpStatus"> &
  ({ outcome: "not_sent" | "ambiguous" } | { outcome: "answered"; observation: Observation });

type Heard = { signal?: Signal; evidence?: Evidence; observation?: Omit<Observation, "finding"> };

function withStep(operation: Operation, step: Step): Operation {
  return { ...operation, steps: operation.steps.map((each) => (each.name === step.name ? step : each)) };
}

/** Moves a step by the table, and keeps the evidence whether or not it moved. */
export function hear(operation: Operation, step: Step, { signal, evidence, observation = {} }: Heard): Operation {
  const {
    output,
    reason,
    say,
    kept = step.kept,
    reference = step.reference,
    handle = step.handle,
    items = step.items,
  } = observation;
  const state = signal && move(step.state, signal);
  const noted = evidence ? note(step.evidence, evidence) : step.evidence;
  const next: Step = { ...step, kept, reference, handle, evidence: noted };
  if (state === "contradicted") Object.assign(next, { state, reason: "contradicted", say: undefined });
  else if (state) Object.assign(next, { state, reason, say, items });

  const learnt = next.state !== step.state || noted.length > step.evidence.length;
  return {
    ...withStep(operation, next),
    ...(operation.data === undefined && output),
    evidenceVersion: operation.evidenceVersion + (learnt ? 1 : 0),
    // What a person accepted is no longer what is known.
    closed: next.state === step.state ? operation.closed : undefined,
  };
}

/** Days of read-backs that find the same make one entry. */
function note(entries: Evidence[], entry: Evidence): Evidence[] {
  if (entry.source !== "read_back") return [...entries, entry];
  const runStart = entries.findLastIndex(({ source }) => source !== "read_back") + 1;
  const same = entries
    .slice(runStart)
    .find(({ finding, reason }) => finding === entry.finding && reason === entry.reason);
  if (!same) return [...entries, entry];
  return [...entries.filter((each) => each !== same), { ...entry, times: (same.times ?? 1) + 1 }];
}

/** Takes the lease. A resend passes no `intent`, because it must repeat the stored one. */
export function beginAttempt(
  operation: Operation,
  name: string,
  now: number,
  intent?: Pick<Step, "key" | "endpoint" | "request">,
): Operation {
  const step = stepNamed(operation, name);
  const state = move(step.state, "send");
  if (!state || isBeingSent(step) || (state === "resending") === Boolean(intent)) {
    throw new Error(`Step ${step.key} cannot be sent while it is ${step.state}`);
  }
  const attempt: Attempt = { startedAt: iso(now), sendBy: iso(now + sendWindowMs(step.terms)), outcome: "sending" };
  const { terms, evidence, attempts } = step;
  const base = intent ? { name, terms, evidence, firstAttempt: attempts.length, ...intent } : step;
  return withStep(operation, { ...base, state, attempts: [...attempts, attempt] });
}

/** Records how an attempt ended, also after its lease has expired: a late answer is still evidence. */
export function endAttempt(operation: Operation, name: string, index: number, end: AttemptEnd, now: number): Operation {
  const before = stepNamed(operation, name);
  const attempt = before.attempts[index];
  if (!attempt || attempt.endedAt) return operation;
  const { outcome, cause, httpStatus } = end;
  const attempts = before.attempts.with(index, { ...attempt, endedAt: iso(now), outcome, cause, httpStatus });
  const isLatest = index === attempts.length - 1;
  const othersMayHaveArrived = mayHaveArrived(attempts.filter((_, at) => at >= before.firstAttempt && at !== index));
  // If the earlier senders have all reported that nothing left, this was no resend after all.
  const state = before.state === "resending" && !othersMayHaveArrived ? "sending" : before.state;
  const step: Step = { ...before, state, attempts };
  // Only the latest attempt holds the lease, so only it may give the lease up.
  const lost: Signal | undefined = isLatest ? "lost" : undefined;
  if (end.outcome !== "answered") {
    const neverSent = outcome === "not_sent" && !othersMayHaveArrived;
    const reason = othersMayHaveArrived ? step.reason : cause;
    return hear(operation, step, { signal: neverSent ? "not_sent" : lost, observation: { reason } });
  }

  const { observation } = end;
  const source = attempt.outcome === "lease_expired" ? "late_reply" : "reply";
  const evidence = evidenceOf(observation, source, now);
  if (index < step.firstAttempt) return hearOfAbandonedKey(operation, step, observation, evidence);
  if (observation.finding === "failed" && othersMayHaveArrived) {
    const refused: Evidence = { ...evidence, finding: "inconclusive", reason: "resend_refused" };
    return hear(operation, step, { signal: lost, evidence: refused, observation: { reason: step.reason } });
  }
  return hear(operation, step, { signal: signalOfReply(step, observation) ?? lost, evidence, observation });
}

/** The step was run afresh because this attempt was held to have had no effect. If it had one, there may be two. */
function hearOfAbandonedKey(operation: Operation, step: Step, { finding }: Observation, evidence: Evidence): Operation {
  if (finding === "failed" || finding === "inconclusive") return hear(operation, step, { evidence });
  const reopened = hear(operation, { ...step, state: "contradicted", reason: "contradicted" }, { evidence });
  return { ...reopened, closed: undefined };
}

function signalOfReply(step: Step, { finding }: Observation): Signal | undefined {
  if (finding === "absent" || finding === "inconclusive") return undefined;
  return finding === "applied" && step.terms.verify ? "claimed" : finding;
}

function evidenceOf({ finding, reason }: Observation, source: Evidence["source"], now: number): Evidence {
  return { at: iso(now), source, finding: finding === "mixed" ? "inconclusive" : finding, reason };
}

/** What a read-back was asked about, and when. */
export type Inquiry = { step: string; attempts: number; startedAt: number };

/** Weighs a read-back, or an answer from a task or status URL. */
export function recordReadBack(
  operation: Operation,
  inquiry: Inquiry,
  observation: Observation,
  now: number,
): Operation {
  const step = stepNamed(operation, inquiry.step);
  const { finding } = observation;
  const evidence = evidenceOf(observation, "read_back", now);
  // An attempt that began meanwhile may have changed everything but a success.
  if (step.attempts.length !== inquiry.attempts && finding !== "applied") return operation;
  if (finding === "inconclusive") return hear(operation, step, { evidence });
  if (finding !== "absent") return hear(operation, step, { signal: finding, evidence, observation });
  if (!isAbsenceFinal(step, inquiry.startedAt)) return hear(operation, step, { evidence });
  const final = { reason: "never_arrived" };
  return hear(operation, step, { signal: "gone", evidence: { ...evidence, ...final }, observation: final });
}

/** Weighs a provider's signed event. */
export function recordEvent(operation: Operation, name: string, observation: Observation, now: number): Operation {
  const step = stepNamed(operation, name);
  const { finding } = observation;
  const signal = finding === "applied" || finding === "failed" ? finding : undefined;
  return hear(operation, step, { signal, evidence: evidenceOf(observation, "event", now), observation });
}

/** Lets time pass: an approval that nobody gave lapses, and a sender that fell silent loses its lease. */
export function expire(operation: Operation, now: number): Operation {
  const { approval } = operation;
  if (approval && awaitsApproval(operation)) {
    return now < Date.parse(approval.expiresAt)
      ? operation
      : { ...operation, approval: { ...approval, state: "expired" } };
  }
  const step = operation.steps.find((step) => isBeingSent(step) && now >= leaseExpiresAt(step));
  if (!step) return operation;
  const attempts = step.attempts.map((each) =>
    each.outcome === "sending" ? { ...each, outcome: "lease_expired" as const } : each,
  );
  return hear(operation, { ...step, attempts }, { signal: "lost", observation: { reason: "lease_expired" } });
}

/** Gives up a step that was waiting, because it may no longer be sent. */
export function withdrawStep(operation: Operation, reason: string, say?: string): Operation {
  const step = currentStep(operation);
  if (step?.state !== "waiting" || mayHaveArrived(attemptsUnderKey(step))) return operation;
  return hear(operation, step, { signal: "not_sent", observation: { reason, say } });
}
