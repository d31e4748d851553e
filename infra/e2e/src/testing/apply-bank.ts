import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bank } from "@onceward/demo-bank";
import { scratchDirectory } from "../harness/index.ts";
import type { CommandResult } from "../harness/run-command.ts";

/** Maps a bank through the CLI of an Onceward that the harness did not start. */
export async function applyBank(cli: (...args: string[]) => Promise<CommandResult>, bank: Bank, org: string) {
  const config = bank.config(org);
  // Tests hold a refund's reply while processes stop and start, which is slow on a loaded machine.
  config.tools.refund_order.timeout = "60s";
  const file = join(scratchDirectory(), "bank.json");
  writeFileSync(file, JSON.stringify(config));
  const { code, stderr } = await cli("apply", "-f", file);
  if (code !== 0) throw new Error(stderr);
  return bank;
}
