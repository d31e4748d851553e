import type { Definition, OutboundRequest } from "@onceward/contracts";
import { NotSentError, openChannel, parseAllowed } from "@onceward/egress";
import type { Attempt } from "../attempt.ts";
import { openUpstream } from "../upstream.ts";
import { type Handler, listen } from "./listen.ts";

type Finish = (cleanUp: () => Promise<void>) => void;

/** Starts a server and connects to it, until the test ends. */
export async function connectTo(handle: Handler, onTestFinished: Finish, path = "/mcp") {
  const server = await listen(handle);
  const channel = openChannel([server.origin], { rules: { allowed: parseAllowed(server.host), denied: [] } });
  const upstream = openUpstream(channel, new URL(server.origin + path));
  onTestFinished(async () => {
    await channel.close();
    server.close();
  });
  const attempt = (given?: Partial<Attempt>) => ({ credential: {}, deadline: performance.now() + 20_000, ...given });
  async function send(request: OutboundRequest, given?: Partial<Attempt>, definition?: Definition) {
    try {
      return await upstream.send(request, attempt(given), definition);
    } catch (error) {
      if (error instanceof NotSentError) return error.outcome;
      throw error;
    }
  }
  return {
    ...server,
    channel,
    send,
    list: () => upstream.listTools(attempt()),
    call: (args = {}, given?: Partial<Attempt>, definition?: Definition) =>
      send({ kind: "tool", name: definition?.name ?? "echo", arguments: args }, given, definition),
  };
}
