import { gatewayCallers } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { runRound } from "./load.ts";
import { printTable, printTargets, progress } from "./report.ts";

/** Reads and writes at full speed for minutes on end, to see whether memory or the audit backlog grows. */
export async function soak({ minutes }: { minutes: number }): Promise<void> {
  const gateway = await startGateway();
  const callers = gatewayCallers(gateway, [{ org: "bench", key: await gateway.addOrganisation("bench") }]);
  const call = () => (Math.random() < 0.25 ? callers.httpWrite() : callers.httpRead());

  const rows: number[][] = [];
  let memory: Record<string, number> = {};
  let peakMb = 0;
  for (let minute = 1; minute <= minutes; minute++) {
    const { perSecond, p99Ms } = await runRound(call, { callers: 64, seconds: 60 });
    const backlog = await gateway.backlog();
    memory = await gateway.memoryMb();
    peakMb = Math.max(peakMb, ...Object.values(memory));
    rows.push([minute, perSecond, p99Ms, backlog, ...Object.values(memory)]);
    progress(`minute ${minute} of ${minutes}`);
  }

  printTable(
    ["Minute", "calls/s", "p99 ms", "Batches behind", ...Object.keys(memory).map((name) => `${name} MB`)],
    rows,
  );
  printTargets([["The largest service, MB", peakMb, "at most", 250]]);
  await gateway.auditCaughtUp();
  await gateway.verify(callers.answered);
  await gateway.stop();
}
