import { isOAuth } from "@onceward/contracts";
import { dayMs, type Facts } from "./gather.ts";

export type Finding = { about: string; finding: string };
export type Job = { job: string; next: string; findings: Finding[] };

const growthFactor = 1.5;
const expiryWarningDays = 14;

const day = (at: string) => at.slice(0, 10);

function outcomes({ unresolved }: Facts): Finding[] {
  const groups = new Map<string, Finding & { count: number }>();
  // They come newest first, so the last of each group is its oldest.
  for (const { tool, state, createdAt } of unresolved) {
    const count = (groups.get(`${tool} ${state}`)?.count ?? 0) + 1;
    groups.set(`${tool} ${state}`, { about: tool, count, finding: `${count} ${state}, the oldest since ${createdAt}` });
  }
  return [...groups.values()].map(({ about, finding }) => ({ about, finding }));
}

function responses({ recent, earlier }: Facts): Finding[] {
  const sizeBefore = new Map(earlier.map(({ tool, bytes }) => [tool, bytes?.p95]));
  return recent.flatMap(({ tool: about, calls, trimmed, bytes }) => {
    const before = sizeBefore.get(about);
    const grew = bytes && before && bytes.p95 >= before * growthFactor;
    return [
      ...(trimmed > 0 ? [{ about, finding: `${trimmed} of ${calls} answers were trimmed` }] : []),
      ...(grew
        ? [{ about, finding: `its p95 size grew from ${Math.round(before)} to ${Math.round(bytes.p95)} bytes` }]
        : []),
    ];
  });
}

function rotation({ now, credentials, keys }: Facts, rotateAfterDays: number): Finding[] {
  const old = credentials.filter(({ setAt }) => setAt && Date.parse(setAt) <= now - rotateAfterDays * dayMs);
  const expiring = keys.filter(({ expiresAt }) => Date.parse(expiresAt) < now + expiryWarningDays * dayMs);
  return [
    ...old.map(({ name, setAt = "" }) => ({
      about: `connection ${name}`,
      finding: `its secret dates from ${day(setAt)}`,
    })),
    ...expiring.map(({ name, expiresAt }) => ({ about: `key ${name}`, finding: `expires on ${day(expiresAt)}` })),
  ];
}

/** Nothing that is younger than the period has had its chance yet. */
function unused({ from, mappings, recent, keys, credentials }: Facts): Finding[] {
  const called = new Set(recent.filter(({ calls }) => calls > 0).map(({ tool }) => tool));
  const idleTools = mappings.filter(({ tool, confirmedAt }) => !called.has(tool) && confirmedAt < from);
  const idleConnections = credentials.filter(({ connection, tools }) => connection.auth && tools.length === 0);
  return [
    ...idleTools.map(({ tool, mapping }) => ({
      about: `tool ${tool}`,
      finding: `a ${mapping.tier} tool that nobody called`,
    })),
    ...keys.filter(({ createdAt }) => createdAt < from).flatMap((key) => unusedOfKey(key, from)),
    ...idleConnections.map(({ name, connection: { auth } }) => ({
      about: `connection ${name}`,
      finding: `no tool uses its credential${isOAuth(auth) && auth.scope ? `, or its scope ${auth.scope}` : ""}`,
    })),
  ];
}

function unusedOfKey({ name, roles, lastUsedAt, called, changed }: Facts["keys"][number], from: string): Finding[] {
  const about = `key ${name}`;
  if (!lastUsedAt || lastUsedAt < from)
    return [{ about, finding: lastUsedAt ? `last used on ${day(lastUsedAt)}` : "never used" }];
  // An auditor only reads, which leaves nothing in the trail to go by.
  const idle = roles.filter((role) => (role === "platform" ? !called : role !== "auditor" && !changed));
  return idle.length > 0 ? [{ about, finding: `did nothing that needs ${idle.join(" or ")}` }] : [];
}

/** The jobs that keep coming back, each with what needs doing now. */
export function review(facts: Facts, rotateAfterDays: number): Job[] {
  const mismatches = facts.mismatches.map(({ operationId, outcome, verdict, receiptState }) => ({
    about: operationId,
    finding: `a claim of ${outcome} was ${verdict}; the receipt said ${receiptState}`,
  }));
  const drift = facts.drift.map(({ tool, since, rejected }) => ({
    about: tool,
    finding: `suspended since ${day(since)}${rejected ? ", and its change was rejected" : ""}`,
  }));
  return [
    { job: "Pending and unknown outcomes", next: "onceward cases; onceward approvals", findings: outcomes(facts) },
    { job: "Claim mismatches", next: "onceward report mismatches", findings: mismatches },
    {
      job: "Growing or trimmed responses",
      next: "narrow the tool's output, or raise its limits",
      findings: responses(facts),
    },
    { job: "Unaccepted drift", next: "onceward drift", findings: drift },
    {
      job: "Credentials due for rotation",
      next: "apply a new secret; onceward keys create",
      findings: rotation(facts, rotateAfterDays),
    },
    { job: "Unused mappings, keys and scopes", next: "unmap it; onceward keys revoke", findings: unused(facts) },
  ];
}
