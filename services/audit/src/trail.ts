import type { Log } from "@onceward/runtime";
import type { Heads } from "./chain/heads.ts";
import type { Keyring } from "./chain/keyring.ts";
import type { Db } from "./tables.ts";

/** What it takes to read or write the chains. */
export type Trail = { db: Db; keyring: Keyring; heads: Heads; log: Log };
