import type { CallContext, Mapping, Pause, Refusal } from "@onceward/contracts";
import { connectionsOf, reachTheSame, writesOf } from "../mappings/calls.ts";
import { remember } from "../snapshot/remember.ts";
import type { Snapshot, Tool } from "../snapshot/snapshot.ts";
import { refusal } from "./refusals.ts";

/** Why this caller may not use the tool at all, whatever the arguments. */
export function gateRefusal({ access, tier, roles }: Mapping, { subject, conversationId }: CallContext) {
  if (access === "anonymous") return tier === "read" || conversationId ? undefined : refusal("conversation_required");
  if (!subject) return refusal("subject_required");
  if (tier !== "read" && !subject.verified) return refusal("verification_required");
  if (roles && !roles.some((role) => subject.roles?.includes(role))) return refusal("role_required");
  return undefined;
}

/** Whose action a write is. An anonymous one stays the conversation's, even once the user has been identified. */
export function ownerOf({ access }: Mapping, { subject, conversationId }: CallContext): string[] | undefined {
  if (access === "anonymous") return conversationId ? ["conversation", conversationId] : undefined;
  return subject && ["subject", subject.id];
}

type Status = "active" | "unmapped" | "suspended" | "disabled" | "paused";

const usedBy = remember((mapping: Mapping) => ({
  connections: connectionsOf(mapping),
  written: writesOf(mapping).map(({ connection }) => connection),
}));

/** `mapping` is that of the version in question, which for an earlier operation need not be the current one. */
export function statusOf(snapshot: Snapshot, tool: Tool, mapping = tool.version.mapping): Status {
  const { connections, written } = usedBy(mapping);
  if (!tool.mapped) return "unmapped";
  if (tool.suspension) return "suspended";
  if (!connections.every((name) => snapshot.connections.get(name)?.config.enabled)) return "disabled";
  // Renaming a tool must not lift on-call's pause.
  const isThisTool = (paused?: Tool) =>
    paused?.version.tool === tool.version.tool ||
    (paused?.mapped === false && reachTheSame(paused.version.mapping, mapping));
  const covers = ({ scope, name }: Pause) =>
    scope === "organisation" || (scope === "tool" ? isThisTool(snapshot.tools.get(name)) : written.includes(name));
  return mapping.write && snapshot.pauses.some(covers) ? "paused" : "active";
}

export const statusRefusals: Record<Status, Refusal | undefined> = {
  active: undefined,
  unmapped: refusal("unknown_tool"),
  suspended: refusal("tool_suspended"),
  disabled: refusal("connection_disabled"),
  paused: refusal("writes_paused"),
};

/** The current version of each enabled connection that a mapping uses. */
export function connectionVersions(snapshot: Snapshot, mapping: Mapping): Record<string, string> {
  const versions: Record<string, string> = {};
  for (const name of usedBy(mapping).connections) {
    const connection = snapshot.connections.get(name);
    if (connection?.config.enabled) versions[name] = connection.id;
  }
  return versions;
}
