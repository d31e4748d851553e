import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "@onceward/build";
import { privateMarker, startBank } from "@onceward/demo-bank";
import { startScriptedModel } from "@onceward/example-agents/scripted-model";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runCommand, type Stack, scratchDirectory, startStack } from "./harness/index.ts";
import { openBank, platformKey, refund, verified } from "./testing/doors.ts";

let server: Awaited<ReturnType<typeof startBank>>;
let stack: Stack;

beforeAll(async () => {
  server = await startBank();
  stack = await startStack({ allowEgress: [server.url] });
});

afterAll(async () => {
  await stack?.stop();
  server?.close();
});

async function runProgram(contents: string, org: string, more = {}): Promise<string> {
  const outfile = join(scratchDirectory(), "program.mjs");
  await build({
    stdin: { contents, loader: "ts", resolveDir: repositoryRoot },
    alias: { "onceward/client": "@onceward/client" },
    banner: { js: 'import { createRequire as make } from "node:module"; const require = make(import.meta.url);' },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  const env = {
    ONCEWARD_URL: stack.url,
    ONCEWARD_KEY: (await platformKey(stack, org)).key,
    ONCEWARD_ORG: org,
    ...more,
  };
  const { code, stdout, stderr } = await runCommand(process.execPath, [outfile], { env });
  expect(code, stderr).toBe(0);
  return stdout;
}

describe.concurrent("examples", () => {
  test("every example in the guide runs, and the first is under ten lines", async () => {
    const { org, bank } = await openBank(stack, server, { org: "demo" });
    const guide = readFileSync(join(repositoryRoot, "docs/integrate.md"), "utf8");
    const examples = [...guide.matchAll(/```ts\n(.*?)\n```/gs)].map(([, code]) => code);
    expect(examples[0].split("\n").length).toBeLessThan(10);

    const printed = await Promise.all(
      examples.map((code) => runProgram(code, org, { NATS_URL: stack.servers.urls.nats })),
    );
    const expected = [/role: 'tool'.*confirmed_success/s, /verdict: 'supported'/, /^confirmed_success/, /state: 'ok'/];
    expect(printed).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    expect(bank.effects("orders.refund")).toHaveLength(1);
  });

  test.each(["openai", "anthropic", "vercel-ai"])(
    "G5: the %s agent observes a lost refund, and never repeats it",
    async (sdk) => {
      const { org, bank } = await openBank(stack, server);
      bank.misbehave("orders.refund", { after: "drop" });
      const model = await startScriptedModel();
      const said = await runProgram(`import "./examples/agents/src/${sdk}.ts"`, org, model.env).finally(model.close);

      expect(said).toBe("This has been done.\n");
      expect(bank.calls("orders.refund")).toHaveLength(1);
      expect(JSON.stringify(model.requests[0].tools)).toContain("check_operation");
      expect(JSON.stringify(model.requests)).not.toContain(privateMarker);
    },
  );
});

describe.concurrent("the CLI", () => {
  const asCustomer = ["--subject", "c_1", "--verified"];

  async function openTerminal() {
    const { org, bank } = await openBank(stack, server);
    const cli = (args: string[], env = {}) => stack.cli(args, { env: { ONCEWARD_ORG: org, ...env } });
    return { org, bank, cli };
  }

  test("follows a lost refund from the call to its receipt", async () => {
    const { bank, cli } = await openTerminal();
    bank.misbehave("orders.refund", { after: "drop" });
    const called = await cli(["call", "refund_order", JSON.stringify(refund), ...asCustomer, "--json"]);
    const { state, operationId } = JSON.parse(called.stdout);
    expect([called.code, state]).toEqual([6, "unknown"]);

    const waited = await cli(["operations", "wait", operationId]);
    expect(waited).toMatchObject({ code: 0, stdout: expect.stringMatching(/confirmed_success.*read_back +applied/s) });
    expect((await cli(["operations", "--subject", "c_1"])).stdout).toMatch(`${operationId}  `);
    expect((await cli(["tools"])).stdout).toMatch(/refund_order +.*order_id/);
  });

  test("lists and approves a held operation, and shows a stranger's text as text", async () => {
    const { org, bank, cli } = await openTerminal();
    const context = { ...verified("c_1"), conversationId: "\u001b]0;title\u0007" };
    const call = { org, tool: "open_dispute", arguments: { transaction_id: "t_1", reason: "not_received" }, context };
    const { confirmation } = await stack.api.call(call);
    const { operationId } = await stack.api.call({
      ...call,
      context: { ...context, confirmation: confirmation.token },
    });
    expect((await cli(["approvals"])).stdout).toContain(operationId);

    const { key } = await platformKey(stack, org, "approver");
    const approved = await cli(["approvals", "approve", operationId], { ONCEWARD_KEY: key });
    expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining("]0;title") });
    expect(approved.stdout).not.toContain("\u001b");
    expect(bank.effects("disputes.open")).toHaveLength(1);
  });

  test("tells kinds of failure apart by exit code", async () => {
    const { cli } = await openTerminal();
    const results = await Promise.all([
      cli(["call", "list_cards"]),
      cli(["call", "list_cards", "{oops", ...asCustomer]),
      cli(["tools"], { ONCEWARD_KEY: "nobody" }),
      cli(["operations", "show", crypto.randomUUID()]),
      cli(["tools"], { ONCEWARD_URL: server.url }),
    ]);
    expect(results.map(({ code }) => code)).toEqual([1, 2, 3, 4, 5]);
    expect(results[1].stderr).toBe("error: The arguments: Not valid JSON\n");
  });
});
