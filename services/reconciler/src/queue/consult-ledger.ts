import { Problem } from "@onceward/contracts";

const patienceMs = 3000;

/**
 * Brings the queue up to date before it is shown, and says whether that worked. On-call needs the queue most when
 * something is down, so an invoker that does not answer is no reason to refuse.
 */
export async function consultLedger(consult: (deadline: number) => Promise<unknown>): Promise<boolean> {
  try {
    await consult(Date.now() + patienceMs);
    return true;
  } catch (error) {
    if (error instanceof Problem && error.status >= 500) return false;
    throw error;
  }
}
