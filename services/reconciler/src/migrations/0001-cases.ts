import { sqlMigration } from "@onceward/runtime";

export const casesMigration = sqlMigration(`
  -- One row for each unresolved operation. People see it as a case from opened_at on.
  create table cases (
    operation_id uuid primary key,
    org text not null,
    connection text not null,
    tool text not null,
    tier text not null,
    subject text,
    state text not null,
    cause text not null,
    version integer not null,
    evidence_version integer not null,
    changed_at timestamptz not null,
    state_since timestamptz not null,
    opened_at timestamptz,
    closed_at timestamptz,
    owner text,
    escalation text,
    escalated_at timestamptz,
    overdue_at timestamptz,

    check_due_at timestamptz,
    next_check_at timestamptz,
    last_check_at timestamptz,
    recheck_wanted boolean not null default false,
    checks integer not null default 0,
    resends integer not null default 0,
    last_resend_at timestamptz,
    lease uuid,
    leased_until timestamptz,

    constraint open_cases_are_checked check ((closed_at is null) = (next_check_at is not null)),
    constraint closed_cases_are_anonymous check (closed_at is null or subject is null),
    check ((escalation is null) = (escalated_at is null))
  ) with (autovacuum_vacuum_scale_factor = 0.02);
  create index cases_open on cases (operation_id) where closed_at is null;
  create index cases_queue on cases (org, opened_at, operation_id) where closed_at is null;
  create index cases_due on cases (next_check_at) where next_check_at is not null;
  create index cases_due_by_connection on cases (org, connection, next_check_at) where next_check_at is not null;
  create index cases_closed on cases (closed_at) where closed_at is not null;

  create table notes (
    id uuid primary key,
    operation_id uuid not null references cases on delete cascade,
    org text not null,
    subject text,
    author jsonb not null,
    text text not null,
    created_at timestamptz not null default now()
  );
  create index notes_by_case on notes (operation_id, id);
  create index notes_by_subject on notes (org, subject);

  -- The replicas take turns at the sweep. Its last complete run is also the reconciler's heartbeat.
  create table sweep (
    only_row boolean primary key default true check (only_row),
    due_at timestamptz not null default now(),
    started_at timestamptz,
    finished_at timestamptz
  );
  insert into sweep default values;
`);
