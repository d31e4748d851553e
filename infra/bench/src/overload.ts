import { execFileSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { gatewayCallers, writeCall } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { median, offerLoad, percentile, repeat, runRound } from "./load.ts";
import { printTable, printTargets } from "./report.ts";

const factor = 5;

/** Moves this process to those cores, and with it whatever it starts from now on. */
const pinTo = (cores: string) =>
  execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", cores, `${process.pid}`]);

/** Offers writes at five times the peak rate, whether or not the earlier ones have been answered. */
export async function overload({ seconds }: { seconds: number }): Promise<void> {
  // Offering that much is itself more than half a core of work, which must not come out of the gateway's share.
  const last = availableParallelism() - 1;
  pinTo(`0-${last - 1}`);
  const gateway = await startGateway();
  pinTo(`${last}`);
  const callers = gatewayCallers(gateway, [{ org: "bench", key: await gateway.addOrganisation("bench") }]);
  const atPeak = () => runRound(callers.httpWrite, { callers: 64, seconds: 6, settle: gateway.auditCaughtUp });
  await repeat(3, 1, atPeak);
  const peak = (await atPeak()).perSecond;

  const served: number[] = [];
  const refused: number[] = [];
  async function offer(): Promise<void> {
    const at = performance.now();
    const { text } = await callers.post(writeCall());
    (text.includes('"confirmed_success"') ? served : refused).push(performance.now() - at);
  }

  const startedAt = performance.now();
  const mostOpen = await offerLoad(offer, factor * peak, seconds);
  await gateway.auditCaughtUp();
  const took = (performance.now() - startedAt) / 1000;

  const row = (name: string, times: number[]) => [name, times.length / took, median(times), percentile(times, 0.99)];
  printTable(
    ["Writes", "calls/s", "p50 ms", "p99 ms"],
    [["at the peak", peak, "", ""], row("served", served), row("refused", refused)],
  );
  printTable(["Service", "MB"], Object.entries(await gateway.memoryMb()));
  console.log(`At most ${mostOpen} calls were open at once.`);
  printTargets([
    ["Load offered, times the peak", (served.length + refused.length) / took / peak, "at least", factor * 0.95],
    ["% of the peak that is kept", (100 * served.length) / took / peak, "at least", 80],
  ]);
  console.log(
    `${(await gateway.provider.control()).effects} effects for ${callers.answered.writes + served.length} successes.`,
  );
  await gateway.stop();
}
