import type { Refusal } from "@onceward/contracts";

const unavailable = "This cannot be done right now, and nothing was sent. A person can help.";

const sayings = {
  unknown_tool: { next: "explain", say: "There is no such tool, so nothing was done." },
  tool_suspended: { next: "hand_off", say: unavailable },
  connection_disabled: { next: "hand_off", say: unavailable },
  writes_paused: { next: "retry_or_hand_off", say: "Changes are paused for the moment, so nothing was done." },
  mapping_changed: {
    next: "retry_or_hand_off",
    say: "The tool changed while this awaited approval; nothing was done.",
  },
  subject_required: { next: "identify", say: "The user has to be identified first; nothing was done." },
  conversation_required: { next: "hand_off", say: unavailable },
  verification_required: { next: "verify", say: "The user's identity has to be verified first; nothing was done." },
  role_required: { next: "explain", say: "This is not available to this user, so nothing was done." },
  invalid_arguments: { next: "correct", say: "The request was not valid, so nothing was done." },
  denied_by_rule: { next: "explain", say: "This request is not allowed, so nothing was done." },
  rule_failed: { next: "hand_off", say: "This request could not be checked, so nothing was done." },
  confirmation_required: { next: "confirm", say: "The user has to confirm this first; nothing has been done yet." },
  confirmation_expired: { next: "confirm", say: "The confirmation has expired, so the user has to confirm again." },
  confirmation_invalid: {
    next: "confirm",
    say: "The confirmation was not for this request; the user has to confirm it.",
  },
} satisfies Record<string, Omit<Refusal, "reason">>;

export const refusal = (reason: keyof typeof sayings, details?: Partial<Refusal>): Refusal => ({
  reason,
  ...sayings[reason],
  ...details,
});
