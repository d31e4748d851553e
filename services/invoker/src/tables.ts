import type { CallState, WriteState } from "@onceward/contracts";

export type Tables = {
  operations: {
    id: string;
    org: string;
    subject: string | null;
    conversation_id: string | null;
    tool: string;
    mapping_version_id: string;
    state: WriteState;
    unresolved: boolean;
    awaiting_approval: boolean;
    changed_at: Date;
    document: string;
  };
  operation_keys: { key: string; operation_id: string };
  answers: { operation_id: string; at: Date; state: CallState; reason: string | null; say: string; duplicate: boolean };
};
