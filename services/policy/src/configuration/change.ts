import { type Actor, type ConfigOutcome, type Issue, Problem } from "@onceward/contracts";
import type { Finding } from "../checks/finding.ts";
import type { Policy } from "../policy.ts";
import { exists, type Snapshot } from "../snapshot/snapshot.ts";
import { changesOf, differing } from "./changes.ts";
import { eventsOf } from "./events.ts";
import { type Edit, plan } from "./plan.ts";
import { Overtaken, save } from "./save.ts";

type Change = {
  org: string;
  actor: Actor;
  /** Called again if someone else changes the organisation first. */
  edit(snapshot: Snapshot): Edit | Promise<Edit>;
  creates?: boolean;
  dryRun?: boolean;
  /** For a request that holds one part of the configuration: the part's path there, and its key in the request. */
  part?: { path: string[]; key: string };
};

const maxAttempts = 25;

/**
 * The one way in which connections, listings and mappings change: all of an edit, or none. Sealing and checking are
 * slow, so they hold no lock; the commit instead requires the revision that they started from.
 */
export async function changeConfiguration(policy: Policy, change: Change): Promise<ConfigOutcome> {
  for (let attempt = 1; attempt <= maxAttempts; attempt++) {
    try {
      return await tryChange(policy, change);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
  throw new Problem(409, "busy", "Others keep changing this organisation, so nothing was changed. Try again.");
}

async function tryChange({ snapshots, readListings, store }: Policy, change: Change): Promise<ConfigOutcome> {
  const { org, actor } = change;
  const snapshot = await (change.creates ? snapshots.orEmpty(org) : snapshots.of(org));
  const edit = await change.edit(snapshot);
  const before = { ...snapshot, listings: await readListings(snapshot) };
  const { after, findings } = await plan(before, edit, actor, new Date().toISOString());

  const { errors, warnings } = toIssues(findings, change.part);
  if (errors.length > 0) throw Problem.invalid(errors);
  const changes = changesOf(before, after, !exists(snapshot));
  if (!change.dryRun && (changes.length > 0 || differing(before.listings, after.listings).length > 0)) {
    await store.outbox.transaction(async (trx, emit) => {
      await save(trx, snapshot, before, after, edit);
      for (const event of eventsOf(changes, { before, after, edit, actor })) emit(event);
    });
  }
  const suspended = [...after.tools].filter(([, { suspension }]) => suspension).map(([name]) => name);
  return { changes, warnings, suspended };
}

export function toIssues(findings: Finding[], part?: Change["part"]): { errors: Issue[]; warnings: Issue[] } {
  const toIssue = ({ path, message }: Finding): Issue => {
    const isInPart = part?.path.every((key, index) => path[index] === key);
    return { path: part && isInPart ? [part.key, ...path.slice(part.path.length)] : path, message };
  };
  return {
    errors: findings.filter(({ warning }) => !warning).map(toIssue),
    warnings: findings.filter(({ warning }) => warning).map(toIssue),
  };
}
