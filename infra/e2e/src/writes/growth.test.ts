import { startBank } from "@onceward/demo-bank";
import { afterAll, expect, test } from "vitest";
import { startStack } from "../harness/index.ts";
import { organisation } from "./testing/organisation.ts";

const server = await startBank();
const stack = await startStack({ allowEgress: [server.url] });
afterAll(() => Promise.all([stack.stop(), server.close()]));

const { sql } = stack.servers;
const invoker = stack.process("invoker");

test("a write reads only its own part of a ledger that has grown faster than its statistics", async () => {
  const { refund } = await organisation(stack, server, ({ refund_order: { write } }) => {
    write.resource = "string(args.amount_minor)";
  });
  const [copies, writes] = [3000, 30];
  await refund();
  await invoker.stop();
  await sql("alter table invoker.operations set (autovacuum_enabled = false)");
  await sql(`
    insert into invoker.operations
    select gen_random_uuid(), org, 's' || n, null, tool, mapping_version_id, 'f' || n, 'r' || n, true, state, false, false,
           version, created_at, changed_at, document
    from invoker.operations, generate_series(1, ${copies}) n`);
  await invoker.start();
  for (let amount_minor = 1; amount_minor <= writes; amount_minor++) await refund({ amount_minor });

  // A connection reports what it has read when it closes.
  await invoker.stop();
  const counts = async () =>
    (
      await sql(`select n_tup_ins::int as inserted, (seq_tup_read + idx_tup_fetch)::int as read
                 from pg_stat_user_tables where relid = 'invoker.operations'::regclass`)
    )[0];
  await expect.poll(counts).toMatchObject({ inserted: 1 + copies + writes });
  expect((await counts()).read).toBeLessThan(copies);
});
