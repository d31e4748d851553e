import { setTimeout as sleep } from "node:timers/promises";
import { gatewayCallers, writeCall } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { repeat } from "./load.ts";
import { expectText } from "./post.ts";
import { printTargets, progress } from "./report.ts";

const giveUpSeconds = 600;

/** A provider's outage leaves a queue of unknown writes. How fast does it clear once the provider is back? */
export async function drain({ operations, perMinute }: { operations: number; perMinute: number }): Promise<void> {
  const gateway = await startGateway();
  const { provider, stack } = gateway;
  const org = "bench";
  const { post } = gatewayCallers(gateway, [{ org, key: await gateway.addOrganisation(org) }]);
  const unresolved = () => gateway.count("select count(*) from invoker.operations where unresolved");

  await provider.control({ loseReplies: true, hideRefunds: true });
  await repeat(operations, 64, async () => expectText((await post(writeCall())).text, '"unknown"'));
  await gateway.addOrganisation(org, { perMinute });
  // The limit counts the last minute, which must not be full of the calls above.
  await stack.servers.wipeRedis();
  progress(`${await unresolved()} operations are unknown`);

  await provider.control({ loseReplies: false, hideRefunds: false });
  const startedAt = performance.now();
  const elapsedSeconds = () => (performance.now() - startedAt) / 1000;
  while ((await unresolved()) > 0 && elapsedSeconds() < giveUpSeconds) await sleep(250);
  const seconds = elapsedSeconds();
  const settled = operations - (await unresolved());

  console.log(
    `${settled} settled in ${Math.round(seconds)} s; the provider had ${(await provider.control()).effects} effects.`,
  );
  printTargets([
    [`% of the limit of ${perMinute} a minute`, (100 * settled) / seconds / (perMinute / 60), "at least", 80],
  ]);
  await gateway.stop();
}
