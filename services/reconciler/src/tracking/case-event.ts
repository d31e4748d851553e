import { type Actor, type JsonObject, type NewEvent, serviceActor } from "@onceward/contracts";
import type { CaseRow } from "../tables.ts";

export function caseEvent(
  type: `case.${string}`,
  { org, tool, connection, operation_id }: Pick<CaseRow, "org" | "tool" | "connection" | "operation_id">,
  details: JsonObject,
  actor: Actor = serviceActor("reconciler"),
): NewEvent {
  return { type, org, tool, connection, operationId: operation_id, actor, details };
}
