import { randomUUID } from "node:crypto";
import { startBank } from "@onceward/demo-bank";
import { afterAll, beforeAll, describe, test } from "vitest";
import { parse } from "yaml";
import { type Stack, startStack } from "./harness/index.ts";
import { type HttpProvider, startHttpProvider } from "./testing/http-provider.ts";
import { checkData, checkFile } from "./testing/worked-examples.ts";

let stack: Stack;
let provider: HttpProvider;
let bankServer: Awaited<ReturnType<typeof startBank>>;

beforeAll(async () => {
  [provider, bankServer] = await Promise.all([startHttpProvider(), startBank()]);
  stack = await startStack({ allowEgress: [provider.url, bankServer.url], replicas: { discovery: 2 } });
});

afterAll(async () => {
  await stack?.stop();
  provider?.close();
  await bankServer?.close();
});

const documentOf = (summaries: Record<string, string>) => ({
  openapi: "3.1.0",
  paths: Object.fromEntries(
    Object.entries(summaries).map(([name, summary]) => [`/${name}`, { get: { operationId: name, summary } }]),
  ),
});

/** An organisation whose API describes itself at a URL, with both of its operations mapped. */
async function withApi(listEvery: string) {
  const org = `org-${randomUUID()}`;
  const api = {
    org,
    fetches: 0,
    answer: (): object => ({ body: documentOf({ rates: "List rates", hours: "List hours" }) }),
    discover: () => stack.api.discover({ org, name: "api" }),
    discovered: () => stack.api.listDiscoveredTools({ org, name: "api" }),
    offered: async () =>
      (await stack.api.getCatalogue({ org })).tools
        .map(({ name }) => name)
        .filter((name) => name.startsWith("list_"))
        .sort(),
  };
  const url = provider.mount(() => {
    api.fetches++;
    return api.answer();
  });
  const read = (remote) => ({
    connection: "api",
    remote,
    tier: "read",
    access: "public",
    output: { fields: ["value"] },
  });
  await stack.apply({
    org,
    connections: { api: { kind: "http", url, openapi: `${url}/openapi.json`, enabled: true, listEvery } },
    tools: { list_rates: read("rates"), list_hours: read("hours") },
  });
  return api;
}

/** Answers each TODO of a draft, if not wisely. */
function filledIn(draft: string): string {
  const answers = {
    description: "Does a thing.",
    owns: 'subject.id == "c_1"',
    fields: "[status]",
    success: "has(result.status)\n      effect: sets_state",
    applied: "has(result.status)",
  };
  return draft.replace(/(\w+): +# TODO.*/g, (_, key) => `${key}: ${answers[key]}`);
}

describe.concurrent("discovery", () => {
  test("G1: the schedule suspends a changed operation alone; an outage or a cut document changes nothing", async ({
    expect,
  }) => {
    const api = await withApi("1s");
    for (const [answer, detail] of [
      [{ status: 503, body: "Down" }, /503/],
      [{ body: "openapi: 3.1.0" }, /has no `paths`/],
    ]) {
      api.answer = () => answer;
      await expect.poll(async () => (await api.discovered()).failure?.detail).toMatch(detail);
      expect((await api.discovered()).items).toHaveLength(2);
      expect(await api.offered()).toEqual(["list_hours", "list_rates"]);
    }

    api.answer = () => ({
      body: documentOf({ rates: "List rates, now in cents", hours: "List hours", fees: "List fees" }),
    });
    await expect.poll(api.offered).toEqual(["list_hours"]);
    expect((await api.discovered()).failure).toBeUndefined();

    const { fetches } = api;
    await expect.poll(() => api.fetches).toBeGreaterThan(fetches + 1);
    const history = await stack.api.listDefinitionHistory({ org: api.org, name: "api" });
    expect(history.items.map(({ remote, change }) => `${remote} ${change}`)).toEqual([
      "rates changed",
      "fees added",
      "rates added",
      "hours added",
    ]);
  });

  test("G1: a slow listing does not overwrite one that started later", async ({ expect }) => {
    const api = await withApi("1h");
    const { answer: original, fetches } = api;
    let release = () => {};
    api.answer = () => new Promise((resolve) => (release = () => resolve({ body: documentOf({ rates: "Stale" }) })));
    const slow = api.discover();
    await expect.poll(() => api.fetches).toBe(fetches + 1);
    api.answer = original;
    await api.discover();
    release();

    expect(await slow).toEqual({ tools: 2, suspended: [], setAside: [] });
    expect((await api.discovered()).items.map(({ description }) => description)).toEqual(["List hours", "List rates"]);
    expect(await api.offered()).toEqual(["list_hours", "list_rates"]);
  });

  test("G8: a bad operation is set aside alone, and the rest are paged", async ({ expect }) => {
    const api = await withApi("1h");
    const many = Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`tool${at}`, "List things"]));
    const document = documentOf({ ...many, rates: "List rates", hours: "List hours" });
    document.paths["/hours"].get.parameters = [{ $ref: "#/nowhere" }];
    api.answer = () => ({ body: document });

    const setAside = [{ name: "hours", reason: 'The $ref "#/nowhere" leads nowhere' }];
    expect(await api.discover()).toEqual({ tools: 701, suspended: ["list_hours"], setAside });
    const first = await api.discovered();
    const rest = await stack.api.listDiscoveredTools({ org: api.org, name: "api", cursor: first.nextCursor });
    expect(new Set([...first.items, ...rest.items].map(({ name }) => name)).size).toBe(701);
    expect(rest).toMatchObject({ setAside });
  });

  test("G1: a draft for a disabled connection is refused until it is filled in, and then goes live", async ({
    expect,
  }) => {
    const org = `org-${randomUUID()}`;
    const { connections } = bankServer.another().config(org);
    await stack.apply({ org, connections: { bank: { ...connections.bank, enabled: false } } });
    await stack.api.discover({ org, name: "bank" });
    const { stdout: draft } = await stack.cli(["tools", "propose", "--org", org]);
    const proposed = parse(draft).tools;
    expect(proposed.orders_list).toMatchObject({ tier: "read", bind: { customer_id: "subject.id" } });
    expect(proposed.orders_refund).toMatchObject({ tier: "high", write: { readBack: { remote: "refunds.find" } } });
    await expect(stack.apply(draft)).rejects.toThrow(/success/);
    expect((await stack.api.getCatalogue({ org })).tools).toEqual([]);

    const filled = filledIn(draft).replace("enabled: false", "enabled: true");
    await stack.apply(filled.replace(/(remote: orders\.refund\s+tier:) high/, "$1 low"));
    const offered = (await stack.api.getCatalogue({ org })).tools.map(({ name }) => name);
    expect(offered).toEqual(expect.arrayContaining(Object.keys(proposed)));
    const trail = async () =>
      (await stack.api.searchTrail({ org, type: "mapping.confirmed", tool: "orders_refund" })).items;
    await expect.poll(trail).toMatchObject([{ details: { proposedTier: "high", tier: "low" } }]);
  });

  test.skipIf(!checkData)(
    "all of Twilio's API maps from its draft (skipped without ONCEWARD_CHECK_DATA)",
    async ({ expect }) => {
      const org = `org-${randomUUID()}`;
      const api = { kind: "http", url: provider.url, openapi: checkFile("twilio-api-v2010.json"), enabled: true };
      await stack.apply({ org, formats: ["anthropic"], connections: { api } });
      await stack.apply(filledIn((await stack.cli(["tools", "propose", "--org", org])).stdout));
      expect((await stack.api.listMappings({ org, limit: 500 })).items).toHaveLength(197);
    },
  );
});
