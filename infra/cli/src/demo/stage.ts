import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { createApi, eachItem } from "@onceward/client";
import type { JsonObject } from "@onceward/contracts";
import type { Bank } from "@onceward/demo-bank";
import { CommandError, exitCodes } from "../exit.ts";
import { createNarrator } from "./narrator.ts";

export type Stage = Awaited<ReturnType<typeof setStage>>;

type Props = { url: string; key: string; bank: Bank; scratch: string };

/** The story uses only what any user has: the HTTP API and this CLI. */
export async function setStage({ url, key, bank, scratch }: Props) {
  const api = createApi({ url, key });
  const narrator = createNarrator();

  // The bank starts afresh each time but the ledger remembers, so each telling needs an organisation of its own.
  const taken = new Set<string>();
  for await (const { name } of eachItem((cursor) => api.listOrganisations({ cursor }))) taken.add(name);
  let org = "demo";
  for (let number = 2; taken.has(org); number++) org = `demo-${number}`;

  async function onceward(...args: string[]): Promise<string> {
    await narrator.line("admin", `$ onceward ${args.join(" ")}`);
    const env = { ...process.env, ONCEWARD_URL: url, ONCEWARD_KEY: key };
    const run = promisify(execFile)(process.execPath, [process.argv[1] as string, ...args], { env, cwd: scratch });
    const { stdout } = await run.catch(({ stdout, stderr }) => {
      throw new CommandError(`The demo went wrong:\n${stdout}${stderr}`, exitCodes.failed);
    });
    return stdout;
  }

  return {
    ...narrator,
    api,
    org,
    bank,
    onceward,

    async apply(name: string, config: object): Promise<void> {
      await writeFile(join(scratch, name), JSON.stringify(config), { mode: 0o600 });
      await onceward("apply", "-f", name);
    },

    /** One call by the model for a verified customer, under a fresh id as a model's retries are. */
    async agentCalls(tool: string, args: JsonObject, confirmation?: string) {
      await narrator.line("agent", `${tool}(${JSON.stringify(args)})`);
      const context = { subject: { id: "c_1", verified: true }, conversationId: "demo-chat", confirmation };
      const answer = await api.call({ org, tool, arguments: args, context, idempotencyKey: randomUUID() });
      await narrator.answer(answer);
      return answer;
    },
  };
}
