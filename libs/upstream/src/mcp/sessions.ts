import { limits } from "@onceward/contracts";
import { ambiguous, type Channel, idleSocketMs } from "@onceward/egress";
import { type Attempt, aside, within } from "../attempt.ts";
import { textOf } from "../response.ts";
import { shakeHands } from "./handshake.ts";
import {
  invalidParams,
  type RpcOutcome,
  type RpcRequest,
  rpcErrorOf,
  type Session,
  unsupportedRevision,
} from "./rpc.ts";

export type Sessions = ReturnType<typeof keepSessions>;

const handshakeMs = 10_000;
/** With no session to lose, only a move to another revision can turn a write away. */
const statelessTrustMs = 60_000;

/** Requests may still be under way on a session that was merely slow. */
const closeLater = (session: Session) => setTimeout(session.close, limits.timeoutMs).unref();

/** Keeps one session with a server. However many callers find it missing or doubtful, it is repaired once. */
export function keepSessions(channel: Channel, url: URL) {
  const endpoint = { channel, origin: url.origin, path: url.pathname + url.search, headers: {} };
  let current: Session | undefined;
  let preparing: Promise<Session> | undefined;
  let answeredAt = 0;
  let socketClosed = false;
  // A restart closes the server's sockets, which is the first sign that it has forgotten us.
  channel.onSocketClosed(() => {
    socketClosed = true;
  });

  function isFitForWrite({ stateful }: Session): boolean {
    const idleMs = performance.now() - answeredAt;
    return stateful ? idleMs < idleSocketMs && !socketClosed : idleMs < statelessTrustMs;
  }

  async function prepare(attempt: Attempt): Promise<Session> {
    const doubtful = current;
    if (doubtful?.stateful && doubtful.isOpen()) {
      const halfway = (performance.now() + attempt.deadline) / 2;
      const pong = await request(doubtful, { method: "ping", params: {} }, aside(attempt, halfway));
      socketClosed = false;
      if (pong.kind === "rpc") return doubtful;
    }
    if (doubtful) closeLater(doubtful);
    current = undefined;
    current = await shakeHands(endpoint, aside(attempt, Math.max(attempt.deadline, performance.now() + handshakeMs)));
    answeredAt = performance.now();
    socketClosed = false;
    return current;
  }

  async function request(session: Session, rpc: RpcRequest, attempt: Attempt): Promise<RpcOutcome> {
    const outcome = await session.request(rpc, attempt);
    const lost = isSessionLost(session, outcome);
    if (session === current && lost) {
      current = undefined;
      if (session.transport === "http_sse") closeLater(session);
    } else if (session === current && outcome.kind === "rpc") answeredAt = performance.now();
    return lost ? ambiguous("session_lost") : outcome;
  }

  return {
    request,

    /** Throws a `NotSentError` if there is none to be had in time. */
    ready(attempt: Attempt): Session | Promise<Session> {
      if (current?.isOpen() && (!attempt.write || isFitForWrite(current))) return current;
      preparing ??= prepare(attempt).finally(() => {
        preparing = undefined;
      });
      return within(
        preparing,
        attempt.deadline,
        "handshake_failed",
        "The server did not answer the handshake in time.",
      );
    },

    close: async () => current?.close(),
  };
}

/** The specification says 404. Many servers say 400, as does one that has moved to another revision. */
function isSessionLost({ stateful }: Session, outcome: RpcOutcome): boolean {
  if (outcome.kind !== "response") return false;
  if (outcome.status !== 400) return stateful && outcome.status === 404;
  const code = rpcErrorOf(outcome)?.code;
  if (code === unsupportedRevision) return true;
  return code !== invalidParams && /session|initiali[sz]|protocol.?version/i.test(textOf(outcome));
}
