import { type CallStatistics, durationMs, type OutputOf } from "@onceward/contracts";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { occasionally } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { FilterBar, Pager, SelectFilter, usePageOf } from "../ui/filters.tsx";
import { Figures, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Relative } from "../ui/time.tsx";
import { bytes, humanise, milliseconds, number } from "../ui/words.ts";
import { Chart, type Series } from "./chart.tsx";

type Statistics = OutputOf<"getToolStatistics">;

const outcomeGroups = [
  { name: "Succeeded", colour: "series-green", states: ["ok", "empty", "confirmed_success"] },
  { name: "In progress", colour: "series-0", states: ["in_progress"] },
  { name: "Unknown or partial", colour: "series-2", states: ["unknown", "partial"] },
  { name: "Failed", colour: "series-red", states: ["confirmed_failure", "unavailable", "invalid_response"] },
  { name: "Not attempted", colour: "series-5", states: ["not_attempted"] },
];
const namedRefusals = 5;

const sumOf = (counts: Record<string, number>, keys: string[]) =>
  Object.entries(counts).reduce((sum, [key, each]) => sum + (keys.includes(key) ? each : 0), 0);

const byFrequency = (counts: Record<string, number>) =>
  Object.entries(counts)
    .sort(([, one], [, other]) => other - one)
    .map(([key]) => key);

function refusalSeries({ total, series }: Statistics): Series[] {
  const reasons = byFrequency(total.refusals);
  const groups = reasons.slice(0, namedRefusals).map((reason) => ({ name: humanise(reason), keys: [reason] }));
  if (reasons.length > namedRefusals) groups.push({ name: "Other", keys: reasons.slice(namedRefusals) });
  return groups.map(({ name, keys }, index) => ({
    name,
    colour: `series-${index}`,
    values: series.map(({ refusals }) => sumOf(refusals, keys)),
  }));
}

function spreadSeries({ series }: Statistics, measure: "durationMs" | "bytes"): Series[] {
  return (["p50", "p95", "p99"] as const).map((name, index) => ({
    name,
    colour: `series-${index}`,
    values: series.map((point) => point[measure]?.[name]),
  }));
}

const readings: Record<string, (of: CallStatistics) => string | undefined> = {
  Calls: ({ calls }) => number(calls),
  "Unknown or partial": ({ outcomes }) => number(sumOf(outcomes, ["unknown", "partial"])),
  Refused: ({ outcomes }) => number(outcomes.not_attempted ?? 0),
  Duplicates: ({ duplicates }) => number(duplicates),
  "Latency, p95": (of) => of.durationMs && milliseconds(of.durationMs.p95),
  "Size, p95": (of) => of.bytes && bytes(of.bytes.p95),
};

export function ActivityPage() {
  const { org } = useSession();
  const [{ tool, period = "24h" }] = useFilters();
  const statistics = useQuery({
    queryKey: [org, "statistics", tool, period],
    queryFn: () => api.getToolStatistics({ org, tool, from: new Date(Date.now() - durationMs(period)).toISOString() }),
    refetchInterval: occasionally.everyMs,
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Activity" about="What the agent called, and what it was told at the time.">
      <FilterBar>
        <SelectFilter
          name="period"
          label="Last"
          unset="24 hours"
          options={[
            ["1h", "hour"],
            ["3h", "3 hours"],
            ["7d", "7 days"],
            ["30d", "30 days"],
          ]}
        />
        <SelectFilter
          name="tool"
          label="Tool"
          unset="all"
          options={statistics.data?.tools.map((each) => each.tool) ?? []}
        />
      </FilterBar>
      <Loaded query={statistics}>
        {(data) => (
          <>
            {data.total.calls > 0 ? <Charts statistics={data} /> : <Empty title="No calls in this period" />}
            <ByTool tools={data.tools} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Charts({ statistics }: { statistics: Statistics }) {
  const { total, series } = statistics;
  const times = series.map(({ at }) => at);
  const outcomes = outcomeGroups.map(({ states, ...group }) => ({
    ...group,
    values: series.map((point) => sumOf(point.outcomes, states)),
  }));
  return (
    <>
      <Figures of={Object.fromEntries(Object.entries(readings).map(([name, read]) => [name, read(total) ?? "–"]))} />
      <div className="halves even">
        <Chart title="Outcomes" kind="bars" times={times} series={outcomes} format={number} />
        <Chart title="Refusals" kind="bars" times={times} series={refusalSeries(statistics)} format={number} />
        <Chart
          title="Latency"
          kind="lines"
          times={times}
          series={spreadSeries(statistics, "durationMs")}
          format={milliseconds}
        />
        <Chart
          title="Response size"
          kind="lines"
          times={times}
          series={spreadSeries(statistics, "bytes")}
          format={bytes}
        />
      </div>
    </>
  );
}

function ByTool({ tools }: Pick<Statistics, "tools">) {
  const [{ period }] = useFilters();
  const { rows, next } = usePageOf(tools);
  return (
    <>
      <Table
        label="By tool"
        rows={rows}
        rowKey={({ tool }) => tool}
        href={({ tool }) => withQuery("/activity", { tool, period })}
        columns={{
          Tool: ({ tool }) => tool,
          ...readings,
          "Last used": ({ lastUsedAt }) => <Relative at={lastUsedAt} />,
        }}
        right={[...Object.keys(readings), "Last used"]}
      />
      <Pager next={next} />
    </>
  );
}
