import type { Answer, Call } from "@onceward/contracts";
import type { ServiceContext, StoreContext } from "@onceward/runtime";
import type { Policy } from "./calls/policy.ts";
import type { Send } from "./calls/send.ts";
import type { TakeCall } from "./calls/take-call.ts";
import type { Ledger } from "./ledger/ledger.ts";
import type { Sender } from "./sending/sender.ts";
import type { Tables } from "./tables.ts";

/** What every part of the service works with. */
export type Invoker = ServiceContext & {
  store: StoreContext<Tables>;
  ledger: Ledger;
  policy: Policy;
  sender: Sender;
  send: Send;
  /** Runs a call unless the service is too busy, and counts how it ended. */
  takeCall: TakeCall;
  /** Tools that Onceward answers itself, by names that no mapping may take. */
  builtins: Map<string, (call: Call & { org: string }) => Promise<Answer>>;
};
