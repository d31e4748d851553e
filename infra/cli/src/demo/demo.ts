import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startBank } from "@onceward/demo-bank";
import { freePort } from "@onceward/stack";
import { CommandError } from "../exit.ts";
import { withLifetime } from "../serving/lifetime.ts";
import { howToConnect, startEverything } from "../serving/up.ts";
import { setStage } from "./stage.ts";
import { playStory } from "./story.ts";

type DemoOptions = { serve?: boolean; data?: string; port?: number; url?: string; bank?: string };

export function demo(options: DemoOptions): Promise<void> {
  return withLifetime(async (lifetime) => {
    const { onStop, stopRequested } = lifetime;
    // The story makes things fail on purpose, and warnings about that would interrupt it.
    process.env.ONCEWARD_LOG_LEVEL ||= "error";
    const scratch = await mkdtemp(join(tmpdir(), "onceward-demo-"));
    onStop(() => rm(scratch, { recursive: true, force: true }));
    const data = options.data ?? (options.serve || options.url ? ".onceward" : scratch);

    const [, host, port] = /(.+):(\d+)/.exec(options.bank ?? "") ?? [];
    const bank = await startBank({ host, port: Number(port ?? 0) });

    if (!options.url) console.log("Starting NATS, Postgres, Redis, Onceward's six services and a demo bank.");
    const { url, operatorKeyFile } = options.url
      ? { url: options.url, operatorKeyFile: resolve(data, "operator.key") }
      : await startEverything(
          { data, port: options.port ?? (await freePort(8080)), allowEgress: [new URL(bank.url).host] },
          lifetime,
        );
    // The bank goes first, so that no read-back that the story has held up delays the stop.
    onStop(bank.close);
    const key = (await readFile(operatorKeyFile, "utf8")).trim().split("\n")[0] as string;
    const stage = await setStage({ url, key, bank, scratch });
    const played = await Promise.race([playStory(stage).then(() => true), stopRequested]);
    if (!played) throw new CommandError("The demo was interrupted.", 130);
    if (!options.serve) return;

    const publicUrl = process.env.ONCEWARD_PUBLIC_URL || url;
    const { path } = await stage.api.createSignInLink({});
    console.log(`
Onceward is ready at ${publicUrl}, with one case and one approval waiting in the organisation ${stage.org}.

Sign in to the console (the link works once; \`onceward sign-in\` prints another):
  ${publicUrl}${path}

Or use the CLI, which is \`npx onceward\` in a checkout:
${howToConnect(publicUrl, operatorKeyFile)} ONCEWARD_ORG=${stage.org}
  onceward cases

Ctrl-C stops everything.`);
    await stopRequested;
  });
}
