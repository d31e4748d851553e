export type { Misbehaviour } from "./bank.ts";
export { privateMarker } from "./records.ts";
export { type Bank, type BankServer, startBank } from "./server.ts";
