/** Decisions that take less are ordinary, and cost nothing. */
const freeMs = 20;
const maxChargeMs = 500;
const burstMs = 1500;
const refillShare = 0.1;

type Account = { balanceMs: number; at: number; slowTools: Set<string> };

/**
 * G8: a hostile schema can make one validation slow, and a refused call meets no rate limit. So slow decisions may take
 * a tenth of a replica's time for each organisation. Past that, the tools that were slow wait, and its others go on.
 */
export function createAllowance() {
  const accounts = new Map<string, Account>();

  function refilled(org: string, now: number): Account | undefined {
    const account = accounts.get(org);
    if (!account) return undefined;
    account.balanceMs += (now - account.at) * refillShare;
    account.at = now;
    if (account.balanceMs < burstMs) return account;
    accounts.delete(org);
    return undefined;
  }

  return {
    isOverdrawn(org: string, tool: string, now: number): boolean {
      const account = refilled(org, now);
      return account !== undefined && account.balanceMs <= 0 && account.slowTools.has(tool);
    },

    charge(org: string, tool: string, spentMs: number, now: number): void {
      if (spentMs <= freeMs) return;
      const account = refilled(org, now) ?? { balanceMs: burstMs, at: now, slowTools: new Set() };
      account.balanceMs -= Math.min(spentMs, maxChargeMs);
      account.slowTools.add(tool);
      accounts.set(org, account);
    },
  };
}

export type Stopwatch = (elapsedMs: number) => number;

/** The clock also counts waiting for a busy machine, so a decision that looks slow is held against the CPU time. */
export function startStopwatch(): Stopwatch {
  let since = process.cpuUsage();
  return (elapsedMs) => {
    if (elapsedMs <= freeMs) return elapsedMs;
    const { user, system } = process.cpuUsage(since);
    since = process.cpuUsage();
    return Math.min(elapsedMs, (user + system) / 1000);
  };
}
