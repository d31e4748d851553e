import { readFile } from "node:fs/promises";
import type { Actor } from "@onceward/contracts";
import { readSettings, type ServiceContext, SettingsError } from "@onceward/runtime";
import { z } from "zod";
import { hashSecret } from "./secrets.ts";

export type Operators = { withKeyHash(hash: Buffer): Actor | undefined; includes(actor: Actor): boolean };

const minKeyCharacters = 24;

/** The operator's keys come from a file and not from the database, so that whoever runs Onceward can always get in. */
export async function openOperators({ env, every }: ServiceContext): Promise<Operators> {
  const { ONCEWARD_OPERATOR_KEY_FILE: path, ONCEWARD_OPERATOR_EMAILS: emailList } = readSettings(env, {
    ONCEWARD_OPERATOR_KEY_FILE: z.string(),
    ONCEWARD_OPERATOR_EMAILS: z.string().default(""),
  });
  const emails = new Set(emailList.toLowerCase().match(/[^\s,]+/g));
  let keys = await readOperatorKeys(path);
  if (keys.size === 0) throw new SettingsError("ONCEWARD_OPERATOR_KEY_FILE holds no key");

  every("read the operator's keys", 1000, async () => {
    keys = await readOperatorKeys(path).catch((error) => {
      // Deleting the file is one way to revoke what it held.
      keys = new Map();
      throw error;
    });
  });

  return {
    withKeyHash: (hash) => keys.get(hash.toString("hex")),
    includes({ kind, id }) {
      if (kind === "person") return emails.has(id);
      return kind === "key" && [...keys.values()].some((key) => key.id === id);
    },
  };
}

/** One key to a line, so that a new key can be in use before the old one goes. */
async function readOperatorKeys(path: string): Promise<Map<string, Actor>> {
  const content = await readFile(path, "utf8").catch(({ code }: NodeJS.ErrnoException) => {
    throw new SettingsError(`Cannot read ONCEWARD_OPERATOR_KEY_FILE (${code})`);
  });
  const keys = new Map<string, Actor>();
  for (const line of content.split("\n")) {
    const key = line.trim();
    if (key === "" || key.startsWith("#")) continue;
    if (key.length < minKeyCharacters) {
      throw new SettingsError(`Each key in ONCEWARD_OPERATOR_KEY_FILE needs at least ${minKeyCharacters} characters`);
    }
    const hash = hashSecret(key).toString("hex");
    keys.set(hash, { kind: "key", id: `operator-${hash.slice(0, 12)}`, name: "operator" });
  }
  return keys;
}
