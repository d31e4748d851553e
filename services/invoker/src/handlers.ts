import type { Handlers } from "@onceward/runtime";
import { dryRunCall } from "./calls/dry-run.ts";
import { runCall } from "./calls/run-call.ts";
import type { Invoker } from "./invoker.ts";
import { receiptHandlers } from "./receipts/receipt-handlers.ts";
import { remedyHandlers } from "./remedies/remedy-handlers.ts";

/** Calls and operations, the same by whichever door a request comes. */
export function handlersOf(invoker: Invoker) {
  return {
    call: (call, request) => invoker.takeCall(call.org, () => runCall(invoker, { ...call, ...request })),
    dryRunCall: (call, request) => dryRunCall(invoker, { ...call, ...request }),
    ...receiptHandlers(invoker),
    ...remedyHandlers(invoker),
  } satisfies Handlers;
}
