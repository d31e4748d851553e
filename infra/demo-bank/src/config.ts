import { readFileSync } from "node:fs";
import type { config } from "@onceward/contracts";
import { parse } from "yaml";
import type { z } from "zod";

type BankConfig = Required<z.input<typeof config>>;

/** A fresh copy of bank.yaml for one organisation, pointed at a running bank. */
export function bankConfig({ org, url, token }: { org: string; url: string; token: string }): BankConfig {
  const file = parse(readFileSync(new URL("../bank.yaml", import.meta.url), "utf8"));
  const bank = { ...file.connections.bank, url, auth: { kind: "bearer", token } };
  // Through JSON, so that what YAML shares between tools can be changed in one of them.
  return JSON.parse(JSON.stringify({ ...file, org, connections: { bank } }));
}
