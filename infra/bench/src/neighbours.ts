import { gatewayCallers, readCall } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { offerLoad, type Round, runRound } from "./load.ts";
import { printRounds, printTargets } from "./report.ts";

const seconds = 15;
const perMinute = 600;
const loopsPerSecond = 1000;
const hangingPerSecond = 20;

/** One organisation's calls, while another's server hangs and while another's agent loops. */
export async function neighbours(): Promise<void> {
  const gateway = await startGateway();
  const callersOf = async (org: string, limits = {}) =>
    gatewayCallers(gateway, [{ org, key: await gateway.addOrganisation(org, limits) }]);
  const [quiet, stuck, looping] = [
    await callersOf("quiet"),
    await callersOf("stuck"),
    await callersOf("looping", { perMinute }),
  ];
  const readAs = (state: string) => ({ ...readCall(), arguments: { state } });

  async function alongside(disturbance?: Promise<unknown>): Promise<Round> {
    const [round] = await Promise.all([runRound(quiet.httpRead, { callers: 1, seconds }), disturbance]);
    return round;
  }

  await runRound(quiet.httpRead, { callers: 64, seconds });
  const rounds = new Map([
    ["Alone", await alongside()],
    [
      "Beside a hanging server",
      await alongside(offerLoad(() => stuck.post(readAs("hang")), hangingPerSecond, seconds)),
    ],
    ["Beside a looping agent", await alongside(offerLoad(() => looping.post(readAs("loop")), loopsPerSecond, seconds))],
  ]);
  printRounds("One caller's reads", rounds);
  const { looped } = await gateway.provider.control();
  printTargets([[`Delivered, of ${loopsPerSecond * seconds} looped calls`, looped, "at most", perMinute]]);
  await gateway.stop();
}
