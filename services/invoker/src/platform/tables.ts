import type { Actor, Claim, WriteState } from "@onceward/contracts";
import type { ColumnType, Generated } from "kysely";

/** Postgres hands a bigint over as text. */
type BigInteger = ColumnType<string, number, number>;

export type PlatformTables = {
  claims: {
    id: string;
    org: string;
    operation_id: string;
    outcome: WriteState;
    receipt_state: WriteState;
    verdict: Claim["verdict"];
    claimed_by: Actor;
    claimed_at: Generated<Date>;
    overturned_at: Date | null;
  };
  queued_calls: {
    id: string;
    org: string;
    queue_sequence: BigInteger;
    subject: string | null;
    call: string | null;
    queued_at: Date;
    run_at: Generated<Date>;
    leased: Generated<boolean>;
  };
  event_positions: { org: string; latest: BigInteger; pruned: Generated<string> };
  platform_events: { org: string; position: BigInteger; id: string; subject: string | null; event: string };
};
