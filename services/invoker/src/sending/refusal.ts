import { type NotSent, Problem } from "@onceward/contracts";
import { NotSentError, notSent } from "@onceward/egress";
import type { Log } from "@onceward/runtime";
import { VaultError } from "@onceward/vault";

/** For an error from a step that comes ahead of the request, such as opening its credential. */
export function refusalOf(err: unknown, log: Log): NotSent {
  if (err instanceof NotSentError) return err.outcome;
  if (err instanceof Problem && err.status < 500) return notSent("credential_unavailable", err.message);
  if (err instanceof VaultError) return notSent("credential_unavailable", `${err.message}.`);
  log.warn({ err }, "could not prepare a credential");
  return notSent("credential_unavailable", "The credential cannot be opened just now.", 1000);
}
