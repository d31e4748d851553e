import {
  type Decision,
  type DecisionRequest,
  durationMs,
  type MappingVersion,
  type Refusal,
  type Resolved,
} from "@onceward/contracts";
import { callScope } from "@onceward/expressions";
import { inputOf } from "../mappings/model-input.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { checkConfirmation, type Signing } from "./confirmation.ts";
import { actionOf } from "./fingerprint.ts";
import { connectionVersions, gateRefusal, ownerOf, statusOf, statusRefusals } from "./gates.ts";
import { refusal } from "./refusals.ts";
import { type Check, checksOf, claimsOf } from "./rules.ts";

const unknownTool: Decision = { verdict: "refused", refusal: refusal("unknown_tool"), subjectMaySee: false };

/** Whether a call may run. Reads and writes take the same path, and whatever is not allowed here is refused. */
export function decide(snapshot: Snapshot, request: DecisionRequest, signing: Signing): Decision {
  const tool = snapshot.tools.get(request.tool);
  if (!tool || (!tool.mapped && !tool.version.mapping.write)) return unknownTool;
  const { version } = tool;
  const { mapping } = version;
  const { context, lookups, approved } = request;

  // The action is worked out before anything is refused, so that the ledger can recognise a retry.
  const { issues, ...given } = inputOf(version).validate(request.arguments);
  const scope = callScope(request.context, given.args, request.lookups, signing.now);
  const owner = ownerOf(mapping, context);
  const action = owner && actionOf(snapshot, { version, owner, ...given, scope });
  const connections = connectionVersions(snapshot, mapping);
  const resolved: Resolved = { mappingVersionId: version.id, connections, ...given, action };

  const checks: string[] = [];
  const gate = gateRefusal(mapping, context);
  const refuse = (why: Refusal): Decision => ({
    verdict: "refused",
    refusal: why,
    subjectMaySee: !gate,
    checks,
    ...resolved,
  });
  const check = (name: string, why: Refusal | undefined) => {
    if (!why) checks.push(name);
    return why;
  };
  function checkEach(list: Check[]): Refusal | undefined {
    for (const { name, refuse } of list) {
      const why = check(name, refuse(scope));
      if (why) return why;
    }
    return undefined;
  }

  const { beforeLookups, afterLookups } = checksOf(mapping);
  const isOutdated = approved && approved.mappingVersionId !== version.id;
  const early =
    check(
      "mapped",
      statusRefusals[statusOf(snapshot, tool)] ?? (isOutdated ? refusal("mapping_changed") : undefined),
    ) ??
    check("gate", gate) ??
    check("arguments", issues.length > 0 ? refusal("invalid_arguments", { issues }) : undefined) ??
    checkEach(beforeLookups) ??
    (mapping.write && !action ? refusal("rule_failed") : undefined);
  if (early) return refuse(early);
  if (!lookups && hasLookups(version)) return { verdict: "needs_lookups", ...resolved };
  const late = checkEach(afterLookups);
  if (late) return refuse(late);

  const allowed = { verdict: "allowed", revision: snapshot.revision, checks, ...resolved } as const;
  if (!mapping.write) return allowed;
  const claims = claimsOf(mapping.write, scope);
  if (!claims || !owner) return refuse(refusal("rule_failed"));
  if (mapping.tier === "low") return { ...allowed, claims };
  if (approved) return { ...allowed, checks: [...checks, "confirmation", "approval"], claims };

  const confirmed = checkConfirmation(context.confirmation, { version, owner, args: given.args }, signing);
  if ("refusal" in confirmed) return refuse(confirmed.refusal);
  checks.push("confirmation");
  const approvalExpiresInMs = mapping.tier === "critical" ? durationMs(mapping.approveWithin ?? "24h") : undefined;
  return { ...allowed, claims: { ...claims, confirmationId: confirmed.id, approvalExpiresInMs } };
}

const hasLookups = ({ mapping }: MappingVersion) => Object.keys(mapping.lookups ?? {}).length > 0;
