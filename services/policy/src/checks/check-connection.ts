import { type Connection, durationMs } from "@onceward/contracts";
import { checkEach } from "./check-expressions.ts";
import { error, type Findings } from "./finding.ts";

export function* checkConnection({ kind, openapi, listEvery, events }: Connection): Findings {
  if (openapi && kind !== "http") yield error(["openapi"], "Only a connection of kind http has an OpenAPI document");
  if (durationMs(listEvery) < 1000) yield error(["listEvery"], "List at most once a second");
  if (!events) return;
  const variables = { event: "open", http: "open" } as const;
  yield* checkEach(["events"], stringsAt(events, "each", "id", "operation", "reference"), variables);
  yield* checkEach(["events", "verify"], stringsAt(events.verify, "signed", "signature", "timestamp"), variables);
}

const stringsAt = (settings: object, ...keys: string[]) =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key)));
