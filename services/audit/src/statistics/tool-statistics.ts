import { type OutputOf, type ParsedInputOf, Problem } from "@onceward/contracts";
import { type RawBuilder, sql } from "kysely";
import type { Db } from "../tables.ts";
import { type Counts, summarise } from "./counts.ts";
import { dayMs, folds, hourMs } from "./rollups.ts";

type Query = ParsedInputOf<"getToolStatistics">;

const minuteMs = 60_000;
const stepsMs = [minuteMs, 5 * minuteMs, 15 * minuteMs, hourMs, 6 * hourMs, dayMs, 7 * dayMs, 30 * dayMs];
const maxPoints = 200;

/** The finest steps that keep a chart readable, and that the counts of that age still have. */
function choosePeriod({ from, to }: Query, nowMs: number) {
  const toMs = to ? Date.parse(to) : nowMs;
  const fromMs = from ? Date.parse(from) : toMs - dayMs;
  const finestMs = folds.findLast(({ afterMs }) => fromMs < nowMs - afterMs)?.widthMs ?? minuteMs;
  const stepMs = stepsMs.find((step) => step >= finestMs && (toMs - fromMs) / step <= maxPoints);
  if (fromMs >= toMs || !stepMs) {
    throw Problem.invalid([{ path: ["from"], message: "Must be before `to`, and by no more than 16 years" }]);
  }
  return { stepMs, fromMs: Math.floor(fromMs / stepMs) * stepMs, toMs: Math.ceil(toMs / stepMs) * stepMs };
}

export async function getToolStatistics(db: Db, query: Query): Promise<OutputOf<"getToolStatistics">> {
  const { stepMs, fromMs, toMs } = choosePeriod(query, Date.now());
  const [from, to] = [new Date(fromMs), new Date(toMs)];
  const chosen = sql<boolean>`org = ${query.org} ${query.tool === undefined ? sql`` : sql`and tool = ${query.tool}`}`;

  async function sumBy(group: RawBuilder<unknown>): Promise<Map<string, Counts>> {
    const { rows } = await sql<{ label: string; counts: Counts }>`
      select label::text, json_object_agg(key, count) as counts from (
        select ${group} as label, key, sum(value::bigint) as count
        from tool_counts, jsonb_each(counts) where ${chosen} and bucket >= ${from} and bucket < ${to} group by 1, 2
      ) sums group by 1
    `.execute(db);
    return new Map(rows.map(({ label, counts }) => [label, counts]));
  }

  const byStep = await sumBy(sql`floor((date_part('epoch', bucket) * 1000 - ${fromMs}) / ${stepMs})::int`);
  const byTool = await sumBy(sql`tool`);
  const used = await db
    .selectFrom("tool_counts")
    .select(({ fn }) => ["tool", fn.max("last_at").as("last_at")])
    .where(chosen)
    .groupBy("tool")
    .orderBy("tool")
    .execute();

  return {
    from: from.toISOString(),
    to: to.toISOString(),
    stepMs,
    total: summarise(addUp(byStep.values())),
    series: Array.from({ length: (toMs - fromMs) / stepMs }, (_, step) => ({
      at: new Date(fromMs + step * stepMs).toISOString(),
      ...summarise(byStep.get(String(step)) ?? {}),
    })),
    tools: used
      .map(({ tool, last_at }) => ({ tool, lastUsedAt: last_at.toISOString(), ...summarise(byTool.get(tool) ?? {}) }))
      .sort((one, other) => other.calls - one.calls),
  };
}

function addUp(periods: Iterable<Counts>): Counts {
  const sum: Counts = {};
  for (const counts of periods) {
    for (const [name, count] of Object.entries(counts)) sum[name] = (sum[name] ?? 0) + count;
  }
  return sum;
}
