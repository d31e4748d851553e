import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import type { VettedAddress } from "./guard.ts";

export type Dial = (addresses: VettedAddress[], port: number) => Promise<Socket>;

export const connectTimeoutMs = 5000;

/** Connects to the first of these addresses that answers. It is given no name, so it cannot look one up again. */
export const dial: Dial = async (addresses, port) => {
  const candidates = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host: "vetted.invalid",
    port,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 15_000,
    autoSelectFamily: true,
    // The default gives up on an address after 250 ms, which a distant server needs for one round trip.
    autoSelectFamilyAttemptTimeout: 1000,
    lookup: (_host, _options, found) => process.nextTick(found, null, candidates),
  });
  const timedOut = () => socket.destroy(Object.assign(new Error("Timed out"), { code: "ETIMEDOUT" }));
  const timer = setTimeout(timedOut, connectTimeoutMs);
  await once(socket, "connect").finally(() => clearTimeout(timer));
  return socket;
};
