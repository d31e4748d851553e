import type { Actor } from "./actor.ts";
import type { CallContext, Refusal } from "./call.ts";
import type { JsonObject } from "./json.ts";

export type DecisionRequest = {
  org: string;
  actor: Actor;
  tool: string;
  arguments: JsonObject;
  context: CallContext;
  /** The live facts that an earlier decision on this call asked for, by lookup name. */
  lookups?: JsonObject;
  /** Staff approved this call under that mapping version, and the subject confirmed it before. */
  approved?: { mappingVersionId: string };
  /** A batch serves many traces, so each request names its own. */
  traceparent?: string;
};

/** What identifies a write. */
export type Action = {
  fingerprint: string;
  /** The same call under the `identity` of earlier versions, so that editing a mapping makes no old action new. */
  earlierFingerprints: string[];
};

/** What an allowed write takes hold of. */
export type Claims = {
  /** The value of `write.resource`, where the mapping declares one. */
  resource?: string;
  /** The value of each of `write.caps[].amount`, in order. Finite and not negative. */
  amounts: number[];
  /** Identifies the confirmation token. The ledger lets each be used once. */
  confirmationId?: string;
  /** Present when staff must approve first. */
  approvalExpiresInMs?: number;
};

/** A call that names a mapped tool and has valid arguments. */
export type Resolved = {
  mappingVersionId: string;
  /** The current version of each connection that the mapping uses, by name. */
  connections: Record<string, string>;
  /** What expressions see as `args`: validated, with defaults, under the names of the input schema. */
  args: JsonObject;
  /** The model's arguments under the remote's names, with fixed values and without binds. */
  remoteArgs: JsonObject;
  /** The argument `cursor` of a read, which is Onceward's own and not part of `args`. */
  cursor?: string;
  action?: Action;
};

export type Decision =
  | ({ verdict: "allowed"; revision: number; checks: string[]; claims?: Claims } & Resolved)
  | ({ verdict: "needs_lookups" } & Resolved)
  /**
   * A refused write still carries its `action` whenever that can be worked out, even if the tool is suspended or no
   * longer mapped: a retry must not hear "never sent" about an action that was sent.
   */
  | ({ verdict: "refused"; refusal: Refusal; subjectMaySee: boolean; checks?: string[] } & Partial<Resolved>)
  /** The caller's key was revoked or has expired since the edge last looked. */
  | { verdict: "unauthenticated" }
  /** Not decided, so the call's action is not known and nobody may be told that it was never sent. */
  | { verdict: "overloaded" }
  | { verdict: "failed" };

/** What the invoker needs to know before it goes back to a provider about an operation. */
export type Standing = {
  /** The current version of each enabled connection that the mapping version uses, by name. */
  connections: Record<string, string>;
  /** Set while its writes are paused, or its tool is suspended or unmapped. Read-backs go on regardless. */
  writesRefused?: Refusal;
};

/** One answer for a record that is someone else's and for one that does not exist, so that neither gives the other away. */
export const notTheirs: Refusal = {
  reason: "not_permitted",
  next: "explain",
  say: "That could not be found among this user's records, so nothing was done.",
};
