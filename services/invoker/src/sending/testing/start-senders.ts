import { connection as connectionSchema } from "@onceward/contracts";
import type { TestServers } from "@onceward/e2e";
import { newId, startService } from "@onceward/runtime";
import { type Handler, listen, scriptedMcp } from "@onceward/upstream/testing";
import { credentialsMigration } from "../../migrations/0002-credentials.ts";
import { openSender, type Sender } from "../sender.ts";

/** Two replicas of the sender alone, and one port on which each test gets an MCP server of its own. */
export async function startSenders(servers: TestServers) {
  const handlers = new Map<string, Handler>();
  const provider = await listen((seen, ...rest) => handlers.get(seen.url)(seen, ...rest));
  const env = { ...servers.env("invoker"), ONCEWARD_ALLOW_EGRESS: provider.host, ONCEWARD_LOG_LEVEL: "error" };
  const senders: Sender[] = [];
  const start = async (context) =>
    void senders.push(await openSender(context, await context.openStore({ "0002": credentialsMigration })));
  const replicas = await Promise.all([1, 2].map(() => startService({ name: "invoker", start }, env)));

  function customer(settings: object = {}) {
    const mcp = scriptedMcp();
    const org = `org${handlers.size}`;
    handlers.set(`/${org}`, mcp.handle);
    const config = connectionSchema.parse({ kind: "mcp", url: `${provider.origin}/${org}`, ...settings });
    const connection = { id: newId(), org, name: "bank", config, secrets: {} };

    function reserve({ replica = 0, name = "tool", tool = {}, ...want } = {}) {
      const limits = { name, perMinute: 1000, perSubjectPerMinute: 1000, caller: "c_1", ...tool };
      const forCall = (want.purpose ?? "call") === "call" && { tool: limits };
      return senders[replica].reserve({ connection, purpose: "call", timeoutMs: 20_000, ...forCall, ...want });
    }

    async function call({ write = false, ...want } = {}) {
      const permit = await reserve(want);
      if (permit.kind === "not_sent") return permit;
      const request = { kind: "tool", name: want.name ?? "tool", arguments: {} } as const;
      return permit.send(request, { write, sendBy: performance.now() + 20_000 });
    }

    async function events() {
      const rows = await servers.sql("select batch from invoker.outbox order by id");
      return rows.flatMap(({ batch }) => JSON.parse(batch).events).filter((event) => event.org === org);
    }

    return { mcp, reserve, call, events, calls: () => mcp.seen("tools/call") };
  }

  async function stop() {
    await Promise.all(replicas.map((replica) => replica.stop()));
    provider.close();
  }

  return { customer, stop };
}
