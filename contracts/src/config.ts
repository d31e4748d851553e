import { z } from "zod";
import { connection } from "./connection.ts";
import { mapping } from "./mapping.ts";
import { connectionName, orgName, toolName } from "./names.ts";

/** The file that `onceward apply` reads. */
export const config = z.strictObject({
  org: orgName,
  connections: z.record(connectionName, connection).default({}),
  tools: z.record(toolName, mapping).default({}),
});
export type Config = z.infer<typeof config>;
