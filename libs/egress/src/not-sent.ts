import type { NotSent, NotSentReason } from "@onceward/contracts";

export const notSent = (reason: NotSentReason, detail: string, retryAfterMs?: number): NotSent => ({
  kind: "not_sent",
  reason,
  detail,
  ...(retryAfterMs !== undefined && { retryAfterMs }),
});

/** Carries a refusal out of the steps that come ahead of a request: dialling, a token, a handshake. */
export class NotSentError extends Error {
  override readonly name = "NotSentError";
  readonly outcome: NotSent;

  constructor(reason: NotSentReason, detail: string, retryAfterMs?: number) {
    super(detail);
    this.outcome = notSent(reason, detail, retryAfterMs);
  }

  static from({ reason, detail, retryAfterMs }: NotSent): NotSentError {
    return new NotSentError(reason, detail ?? reason, retryAfterMs);
  }
}

/** An error's message can quote the other side. Its code cannot. */
export function codeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return typeof code === "string" ? code : name;
}
