import { newId } from "@onceward/runtime";
import { describe, expect, test, vi } from "vitest";
import { ada, daysAgo, event, newOrg } from "../testing/rig.ts";
import { about, useRig } from "../testing/use-rig.ts";

const { rig, verify, faultsOf, search, trailOf } = useRig();

const erasure = (org: string, subject: string) => event(org, { type: "subject.erased", subject, details: {} });
const tracesOf = async (org: string, subject: string) => {
  const [{ count }] = await rig.sql(
    `select count(*)::int from (select t::text from audit.trail t where org = $1
     union all select e::text from audit.erasures e where org = $1) stored (text) where text ~ $2`,
    [org, `[, ]${subject}[,)"]`],
  );
  return count;
};

describe.concurrent("erasure", () => {
  test("G7: erasing a subject leaves the chain verifiable, and others' data alone", async ({ expect }) => {
    const [org, other] = [await trailOf(600), await trailOf(1)];
    expect(await tracesOf(org, "c_1")).toBe(600);
    await rig.send([event(org, about("c_2")), erasure(org, "c_1")]);
    await expect.poll(() => tracesOf(org, "c_1")).toBe(0);
    expect(await verify(org)).toMatchObject({ state: "intact", rows: 602, erased: 601 });
    expect(await search(org, { limit: 3 })).toMatchObject([{ erased: true }, about("c_2"), { erased: true }]);
    expect(await search(other)).toMatchObject([about("c_1")]);
  });

  test("a late event is erased as it arrives, and a subject who returns starts afresh", async () => {
    const org = newOrg();
    await rig.send([{ ...erasure(org, "c_1"), at: daysAgo(1) }]);
    await rig.send([
      event(org, { ...about("c_1"), at: daysAgo(2) }),
      event(org, { ...about("c_1"), at: daysAgo(0.9999), details: { state: "ok", durationMs: 60_000 } }),
    ]);
    expect(await tracesOf(org, "c_1")).toBe(0);
    await rig.send([event(org, about("c_1"))]);
    expect(await search(org, { subject: "c_1" })).toMatchObject([{ seq: 4 }]);
    expect(await verify(org)).toMatchObject({ state: "intact", erased: 3 });
  });

  test.for([
    [[["before", "identified"], ["erasure"]]],
    [[["before", "identified", "erasure"]]],
    [[["before", "erasure"], ["identified"]]],
    [[["identified"], ["erasure"], ["before"]]],
    [[["erasure"], ["identified"], ["before"]]],
    [[["erasure"], ["before"], ["identified"]]],
  ])("what a subject typed before they were identified goes too, stored as %j", async ([batches], { expect }) => {
    const org = newOrg();
    const said = (conversationId: string, subject?: string) =>
      event(org, { subject, personal: { conversationId }, at: daysAgo(1) });
    const events = { before: said("theirs"), identified: said("theirs", "c_1"), erasure: erasure(org, "c_1") };
    await rig.send([said("another")]);
    for (const batch of batches) await rig.send(batch.map((name) => events[name]));
    await expect
      .poll(async () => (await search(org)).flatMap(({ subject }) => subject ?? []))
      .toEqual(["conversation:another"]);
    await expect.poll(() => tracesOf(org, "conversation:theirs")).toBe(0);
    expect(await verify(org)).toMatchObject({ state: "intact", erased: 3 });
  });

  test("G7: an erasure hides no tampering, and its signature fits no other row", async ({ expect }) => {
    const org = await trailOf(3);
    await rig.send([event(org, about("c_2"))]);
    await rig.sql("update audit.trail set personal = '{}' where org = $1 and seq = 2", [org]);
    await rig.send([erasure(org, "c_1")]);
    await expect.poll(() => tracesOf(org, "c_1")).toBe(0);
    await rig.sql(
      `update audit.trail set (salt, subject, personal) = (null, null, null),
       erasure = (select erasure from audit.trail where org = $1 and seq = 1) where org = $1 and seq = 4`,
      [org],
    );
    expect(await faultsOf(org)).toEqual(["personal_data 2", "personal_data 4"]);
  });

  test("G7: an order to erase that was written into the database is ignored", async ({ expect }) => {
    const org = await trailOf(1);
    await rig.sql("insert into audit.erasures values ($1, 'x', now(), 9, 'x', 'c_1')", [org]);
    await expect
      .poll(() => rig.sql("select from audit.erasures where org = $1 and subject is null", [org]))
      .toHaveLength(1);
    expect(await search(org)).toMatchObject([about("c_1")]);
  });
});

describe.concurrent("retention", () => {
  const at = daysAgo(100);
  const isSwept = async (org: string) =>
    (await rig.sql("select from audit.retention where org = $1 and due_at > now()", [org])).length > 0;
  const swept = (org: string) => vi.waitUntil(() => isSwept(org), 30_000);
  const changed = (org: string, operationId: string, version: number, unresolved: boolean) =>
    event(org, { at, type: "operation.changed", operationId, details: { summary: { version, unresolved } } });

  test("G7: old rows go, an unresolved operation's stay, and the chain still verifies", async () => {
    const org = newOrg();
    const [open, silent, settled, reopened, recent] = [newId(), newId(), newId(), newId(), newId()];
    const recorded = (operationId: string) => event(org, { at, type: "operation.recorded", operationId });
    const answered = (operationId: string, state: string) => event(org, { at, operationId, details: { state } });
    await rig.send([
      event(org, { at, type: "mapping.confirmed" }),
      ...[open, silent, settled, reopened, recent].map(recorded),
      answered(settled, "confirmed_success"),
      answered(reopened, "confirmed_success"),
      changed(org, reopened, 3, true),
      changed(org, reopened, 2, false),
      changed(org, open, 2, true),
      ...Array.from({ length: 2100 }, () => event(org, { at })),
      { ...changed(org, recent, 2, false), at: daysAgo(1) },
    ]);
    await rig.ask("setRetention", { org, days: 30 });
    await swept(org);
    const operations = async () => new Set((await search(org, { type: "operation" })).map((row) => row.operationId));
    expect(await operations()).toEqual(new Set([open, silent, reopened, recent]));
    expect(await verify(org)).toMatchObject({ state: "intact", rows: 11, removed: 2102 });

    await rig.send([changed(org, open, 3, false)]);
    await rig.ask("setRetention", { org, days: 30 });
    await swept(org);
    expect(await operations()).toEqual(new Set([silent, reopened, recent]));
    expect(await verify(org)).toMatchObject({ state: "intact", rows: 9, removed: 2105 });
    expect(await search(org, { type: "retention" })).toMatchObject([{ actor: ada, details: { days: 30 } }]);
  });

  test("G7: a row that was made to look old is not removed, and a gap cannot be widened", async () => {
    const [backdated, widened] = [await trailOf(3), await trailOf(3, { at })];
    await rig.send([event(widened), event(widened)]);
    await rig.sql("update audit.trail set at = $2 where org = $1 and seq = 2", [backdated, at]);
    for (const org of [backdated, widened]) await rig.ask("setRetention", { org, days: 30 });
    await Promise.all([backdated, widened].map(swept));
    expect(await faultsOf(backdated)).toEqual(["edited 2"]);

    await rig.sql(
      `with gone as (delete from audit.trail where org = $1 and seq = 4 returning encode(hash, 'hex') as hash)
       update audit.gaps set last = 4, entry = entry || jsonb_build_object('last', 4, 'hash', hash) from gone where org = $1`,
      [widened],
    );
    expect(await faultsOf(widened)).toEqual(["signature 1"]);
  });

  test("G7: a retention that was written into the database is ignored, and a short one is refused", async () => {
    const org = await trailOf(2, { at });
    await expect(rig.ask("setRetention", { org, days: 1 })).rejects.toMatchObject({ status: 400 });
    await rig.sql("insert into audit.retention (org, days, seal) values ($1, 30, 'x')", [org]);
    await swept(org);
    expect(await verify(org)).toMatchObject({ state: "intact", rows: 2, removed: 0 });
  });
});
