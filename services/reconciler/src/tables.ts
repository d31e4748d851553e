import type { Actor, Alert, AlertKind, Escalation, Tier, WriteState } from "@onceward/contracts";
import type { Bus, Log, StoreContext } from "@onceward/runtime";
import type { Generated, JSONColumnType, Selectable } from "kysely";

type CasesTable = {
  operation_id: string;
  org: string;
  connection: string;
  tool: string;
  tier: Tier;
  subject: string | null;
  state: WriteState;
  cause: string;
  version: number;
  evidence_version: number;
  changed_at: Date;
  state_since: Date;
  opened_at: Date | null;
  closed_at: Date | null;
  owner: string | null;
  escalation: Escalation | null;
  escalated_at: Date | null;
  overdue_at: Date | null;
  check_due_at: Date | null;
  next_check_at: Date | null;
  last_check_at: Date | null;
  recheck_wanted: Generated<boolean>;
  checks: Generated<number>;
  resends: Generated<number>;
  last_resend_at: Date | null;
  lease: string | null;
  leased_until: Date | null;
};

type NotesTable = {
  id: string;
  operation_id: string;
  org: string;
  subject: string | null;
  author: JSONColumnType<Actor>;
  text: string;
  created_at: Generated<Date>;
};

type AlertsTable = {
  id: string;
  org: string;
  connection: string;
  kind: AlertKind;
  count: number;
  tools: string[];
  state: Generated<Alert["state"]>;
  attempts: Generated<number>;
  failure: string | null;
  raised_at: Generated<Date>;
  due_at: Date;
};

export type Tables = {
  alerts: AlertsTable;
  alerted_events: { id: string; seen_at: Generated<Date> };
  cases: CasesTable;
  notes: NotesTable;
  sweep: { due_at: Date; started_at: Date | null; finished_at: Date | null };
};

export type AlertRow = Selectable<AlertsTable>;
export type CaseRow = Selectable<CasesTable>;

/** What every part of the service works with. */
export type Reconciler = StoreContext<Tables> & { bus: Bus; log: Log };
