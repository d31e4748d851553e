import type { Answer, NewEvent } from "@onceward/contracts";
import { insertOutboxSql, type Outbox } from "@onceward/runtime";
import type { Operation } from "../operation/operation.ts";
import { awaitsApproval, changedNothing, statusOf } from "../operation/status.ts";

/** Everything that one call or change commits, all or nothing. */
export type Entry = {
  /** Version 1 is inserted. Any other replaces the version before it, or fails as a conflict. */
  operation?: Operation;
  keys?: { key: string; operation_id: string }[];
  spending?: { operation_id: string; bucket: string; amount: number; at: string }[];
  told?: Told;
  events: NewEvent[];
};

export type Told = { operationId: string; answer: Answer; event: NewEvent };

// It has no join, because a plan made while a table was small could start from that table and read all of it.
const saveSql = `
  with given as (
    select * from rows from (
      json_to_recordset($1) as (
        id uuid, org text, subject text, conversation_id text, tool text, mapping_version_id uuid, fingerprint text,
        resource text, resource_declared boolean, state text, unresolved boolean, awaiting_approval boolean,
        version integer, created_at timestamptz, changed_at timestamptz, changed_nothing boolean),
      unnest(string_to_array($2, E'\\n'))
    ) as given
  ), stored as (
    insert into operations as stored
    select id, org, subject, conversation_id, tool, mapping_version_id, fingerprint, resource, resource_declared,
           state, unresolved, awaiting_approval, version, created_at, changed_at, unnest
    from given
    on conflict (id) do update
    set subject = excluded.subject, conversation_id = excluded.conversation_id, state = excluded.state,
        unresolved = excluded.unresolved, awaiting_approval = excluded.awaiting_approval,
        changed_at = excluded.changed_at, document = excluded.document,
        -- Compare and set. A stale version becomes null and fails the statement, which takes its events with it.
        version = case when stored.version = excluded.version - 1 then excluded.version end
  ), keyed as (
    insert into operation_keys select * from json_to_recordset($3) as (key text, operation_id uuid)
    on conflict (key) do update set operation_id = excluded.operation_id
  ), reserved as (
    insert into spending select * from json_to_recordset($4) as (operation_id uuid, bucket text, amount numeric, at timestamptz)
  ), released as (
    update spending set released = not released
    where operation_id = any(array(select id from given where version > 1))
      and released <> (operation_id = any(array(select id from given where changed_nothing)))
  ), told as (
    insert into answers
    select operation_id, clock_timestamp(), state, reason, say, duplicate
    from json_to_recordset($5) as (operation_id uuid, state text, reason text, say text, duplicate boolean)
  )
  ${insertOutboxSql(6)}`;

/** The one statement that writes the ledger, for any number of entries. Call `publish` once it has committed. */
export function prepareSave(entries: Entry[], outbox: Pick<Outbox, "prepare">) {
  const operations = entries.flatMap(({ operation }) => operation ?? []);
  const keys = new Map(entries.flatMap(({ keys = [] }) => keys.map((row) => [row.key, row])));
  const told = entries.flatMap(({ told }) => told ?? []);
  const events = outbox.prepare(entries.flatMap(({ events, told }) => (told ? [...events, told.event] : events)));
  const values = [
    JSON.stringify(operations.map(columnsOf)),
    operations.map((operation) => JSON.stringify(operation)).join("\n"),
    JSON.stringify([...keys.values()]),
    JSON.stringify(entries.flatMap(({ spending = [] }) => spending)),
    JSON.stringify(
      told.map(({ operationId, answer: { state, reason, say, duplicate = false } }) => {
        return { operation_id: operationId, state, reason, say, duplicate };
      }),
    ),
    ...events.values,
  ];
  return { query: { name: "save_ledger", text: saveSql, values }, publish: events.publish };
}

/** Someone else changed the operation first. */
export function isConflict(error: unknown): boolean {
  const { code, column } = error as { code?: string; column?: string };
  return code === "23502" && column === "version";
}

function columnsOf(operation: Operation) {
  const { id, org, tool, fingerprint, resource, version } = operation;
  const { state, unresolved } = statusOf(operation);
  return {
    id,
    org,
    subject: operation.owner,
    conversation_id: operation.context.conversationId,
    tool,
    mapping_version_id: operation.decision.mappingVersionId,
    fingerprint,
    resource,
    resource_declared: operation.resourceDeclared,
    state,
    unresolved,
    awaiting_approval: awaitsApproval(operation),
    version,
    created_at: operation.createdAt,
    changed_at: operation.changedAt,
    changed_nothing: changedNothing(state),
  };
}
