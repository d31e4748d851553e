import type {
  Actor,
  Approval,
  Attempt,
  CallContext,
  Evidence,
  Handle,
  ItemResults,
  Json,
  JsonObject,
  OutboundRequest,
  Receipt,
  StepState,
  Tier,
} from "@onceward/contracts";

/** One business action, from its intent to its outcome. Every time in it is the database's. */
export type Operation = {
  id: string;
  org: string;
  tool: string;
  connection: string;
  tier: Tier;
  /** Whose action it is: the subject, or for an anonymous tool the conversation. Absent once erased. */
  owner?: string;
  fingerprint: string;
  resource: string;
  resourceDeclared: boolean;
  version: number;
  evidenceVersion: number;
  createdAt: string;
  changedAt: string;
  /** When it last left the queue. */
  settledAt?: string;

  /** As the model sent them, so that the decision can run again on approval. */
  arguments: JsonObject;
  context: Pick<CallContext, "subject" | "conversationId">;
  args: JsonObject;
  remoteArgs: JsonObject;
  lookups: JsonObject;
  decision: Receipt["decision"];
  /** The version of each connection that it was sent to, by name. */
  connections: Record<string, string>;
  approval?: Approval;
  repeatOf?: string;
  /** The call's span, so that what is done about the operation later joins its trace. */
  traceparent?: string;

  steps: Step[];
  /** The allowlisted part of the result. */
  data?: Json;
  complete?: boolean;

  /** Set on a compensation, with what the steps that it undoes had kept. */
  compensates?: { operationId: string; kept: JsonObject };
  compensatedBy?: { operationId: string; by: Actor; note: string; done: boolean };
  closed?: Receipt["closed"];
};

/** One request to a provider, and all that is known about it. */
export type Step = {
  name: string;
  state: StepState;
  reason?: string;
  /** The administrator's sentence for a failure. */
  say?: string;
  terms: StepTerms;
  /** Identifies the step to the provider. It changes only when a step that failed is run afresh. */
  key: string;
  endpoint?: string;
  request?: OutboundRequest;
  attempts: Attempt[];
  /** Where the attempts under the present key begin. */
  firstAttempt: number;
  evidence: Evidence[];
  kept?: Json;
  reference?: string;
  handle?: Handle;
  items?: ItemResults;
};

/** What the mapping says about a step, copied so that the state machine needs nothing but the operation. */
export type StepTerms = {
  connection: string;
  timeoutMs: number;
  pendingForMs: number;
  readBack: boolean;
  /** Whether a successful reply must also be read back. */
  verify: boolean;
  compensable: boolean;
  absentIsFinalAfterMs?: number;
  providerDedupesMs?: number;
};

export const iso = (epochMs: number) => new Date(epochMs).toISOString();

/** The first step that has not succeeded. */
export const currentStep = (operation: Operation) => operation.steps.find(({ state }) => state !== "succeeded");

export function stepNamed(operation: Operation, name: string): Step {
  const step = operation.steps.find((step) => step.name === name);
  if (!step) throw new Error(`Operation ${operation.id} has no step ${name}`);
  return step;
}

export const attemptsUnderKey = (step: Step) => step.attempts.slice(step.firstAttempt);

/** Whether any of these attempts may have reached the provider. */
export const mayHaveArrived = (attempts: Attempt[]) => attempts.some(({ outcome }) => outcome !== "not_sent");
