import { natsCall, Problem, parseInput, platformSubjects } from "@onceward/contracts";
import { batched, type Delivery, isItemError, type StreamSpec } from "@onceward/runtime";
import { sql } from "kysely";
import type { Invoker } from "../../invoker.ts";
import { type PlatformTransaction, withEvents } from "../event-log.ts";
import { natsActor, orgOf, readMessage } from "../read-message.ts";
import { type Queued, setAsideEvent } from "./queued-calls.ts";

const hourMs = 3_600_000;
const maxWaitingPerOrganisation = 10_000;
const excerptBytes = 2048;

const stream: StreamSpec = {
  name: "ONCEWARD_QUEUE",
  subjects: [platformSubjects.queuedCall("*")],
  retention: "workqueue",
  maxAgeMs: 7 * 24 * hourMs,
  maxBytes: 1024 * 1024 * 1024,
  // The least that the server allows: message ids are shared by all organisations, so one could hide another's call.
  duplicateWindowMs: 100,
};

type Taken = Queued & { delivery: Delivery; subject?: string; key?: string; call?: string; problem?: Problem };

/** Moves each queued call from JetStream into Postgres, where it cannot be lost and holds up no other organisation. */
export function takeQueuedCalls(invoker: Invoker, wake: () => void): Promise<void> {
  const store = batched((taken: Taken[]) => storeOrSetAside(invoker, taken), { maxItems: 64, blameItem: isItemError });
  const consumer = {
    stream,
    name: "invoker",
    subject: platformSubjects.queuedCall("*"),
    maxInFlight: 256,
    ackWaitMs: 10_000,
  };
  return invoker.bus.consume(consumer, async (delivery) => {
    const taken = read(delivery);
    if (!taken) return invoker.log.warn({ subject: delivery.subject }, "a queued call named no organisation");
    await store(taken);
    wake();
  });
}

function read(delivery: Delivery): Taken | undefined {
  const { sequence: queueSequence, storedAt } = delivery;
  let taken: Taken | undefined;
  try {
    // Sequences start again when NATS is wiped; the time tells those apart.
    taken = {
      id: `queued-${storedAt.getTime()}-${queueSequence}`,
      org: orgOf(delivery.subject),
      queueSequence,
      delivery,
    };
    const message = readMessage(delivery.data);
    if (typeof message.idempotencyKey === "string") taken.key = message.idempotencyKey.slice(0, 256);
    const call = parseInput(natsCall, message);
    const wanted = call.expiresAt === undefined ? storedAt.getTime() + hourMs : Date.parse(call.expiresAt);
    const expiresAt = new Date(Math.min(wanted, storedAt.getTime() + 24 * hourMs)).toISOString();
    return { ...taken, subject: call.context.subject?.id, call: JSON.stringify({ ...call, expiresAt }) };
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    return taken && { ...taken, problem };
  }
}

function storeOrSetAside(invoker: Invoker, batch: Taken[]): Promise<undefined[]> {
  return withEvents(invoker, async (trx, { announce, emit }) => {
    const taken = await withinBacklog(trx, batch);
    const rows = taken.map(({ id, org, queueSequence, delivery, subject, call, problem }) => ({
      id,
      org,
      queue_sequence: queueSequence,
      queued_at: delivery.storedAt,
      ...(problem ? { subject: null, call: null } : { subject: subject ?? null, call }),
    }));
    const inserted = await trx
      .insertInto("queued_calls")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .execute();
    const isNew = new Set(inserted.map(({ id }) => id));
    for (const item of taken) {
      const { id, org, queueSequence, subject, delivery, key, problem } = item;
      if (!problem || !isNew.has(id)) continue;
      const message = Buffer.from(delivery.data.subarray(0, excerptBytes)).toString();
      announce({ ...setAsideEvent(item, problem, { idempotencyKey: key, message }), subject });
      emit({ org, type: "call.set_aside", actor: natsActor(org), details: { reason: problem.code, queueSequence } });
    }
    return [];
  });
}

async function withinBacklog(trx: PlatformTransaction, batch: Taken[]): Promise<Taken[]> {
  const { rows } = await sql<{ org: string; count: number }>`
    select org, count(*)::int as count from queued_calls
    where call is not null and org = any(${batch.map(({ org }) => org)}) group by org`.execute(trx);
  const waiting = new Map(rows.map(({ org, count }) => [org, count]));
  return batch.map((taken) => {
    if (taken.problem) return taken;
    const count = (waiting.get(taken.org) ?? 0) + 1;
    waiting.set(taken.org, count);
    if (count <= maxWaitingPerOrganisation) return taken;
    return {
      ...taken,
      problem: new Problem(429, "queue_full", `${maxWaitingPerOrganisation} calls are waiting already.`),
    };
  });
}
