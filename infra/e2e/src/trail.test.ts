import { createHash, createPublicKey, generateKeyPairSync, verify } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createApi } from "@onceward/client";
import { startBank } from "@onceward/demo-bank";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Stack, scratchDirectory, startStack } from "./harness/index.ts";
import { customerCall, refund } from "./testing/calls.ts";

let stack: Stack;
let server: Awaited<ReturnType<typeof startBank>>;
const crashPoints = scratchDirectory();

beforeAll(async () => {
  server = await startBank();
  stack = await startStack({
    allowEgress: [server.url],
    split: true,
    env: { ONCEWARD_TEST_CRASH_POINTS: crashPoints },
  });
});
afterAll(async () => {
  await stack?.stop();
  await server?.close();
});

const audit = (...args: string[]) => stack.cli(["audit", ...args]);

async function saved(text: string): Promise<string> {
  const file = join(scratchDirectory(), "saved");
  await writeFile(file, text);
  return file;
}

describe.concurrent("the trail", () => {
  test("G7: says why the agent could act: the mapping version, who confirmed it, and who approved", async () => {
    const org = "why";
    const config = server.another().config(org);
    await stack.apply(config);
    const withKey = async (name: string, role: string) =>
      createApi({ url: stack.url, key: (await stack.api.createKey({ org, name, roles: [role] })).key });
    const [agent, approver] = [await withKey("agent", "platform"), await withKey("second pair of eyes", "approver")];
    const dispute = customerCall("open_dispute", { transaction_id: "t_1", reason: "not_received" });
    const { confirmation } = await agent.call({ org, ...dispute });
    const context = { ...dispute.context, confirmation: confirmation.token };
    const { operationId } = await agent.call({ org, ...dispute, context });
    await approver.approveOperation({ org, id: operationId });
    await stack.api.putMapping({ org, tool: "open_dispute", mapping: { ...config.tools.open_dispute, tier: "high" } });

    const explanation = await stack.api.explainCall({ org, id: operationId });
    expect(explanation).toMatchObject({
      call: { tool: "open_dispute", subject: "c_1", actor: { name: "agent" } },
      mapping: { version: 1, tier: "critical", confirmedBy: { name: "operator" } },
      keyCreated: { actor: { name: "operator" }, details: { roles: ["platform"] } },
    });
    expect(explanation.decisions[0].actor.name).toBe("second pair of eyes");
    const [why, listed] = await Promise.all([
      audit("why", operationId, "--org", org),
      audit("list", "--org", org, "--type", "mapping", "--tool", "open_dispute", "--from", "1h"),
    ]);
    expect(why.stdout).toContain("agent called open_dispute under version 1 of its mapping, which operator confirmed");
    expect(listed.stdout).toMatch(/mapping.confirmed +operator .*tier=high.*\n.*mapping.confirmed .*tier=critical/);
  });

  test("G7: after an erasure an export holds nothing of the subject, and verifies offline with a pinned key", async () => {
    const org = "erasure";
    await stack.apply(server.another().config(org));
    const anonymous = {
      tool: "find_account",
      arguments: { email: "c_1@example.com" },
      context: { conversationId: "chat" },
    };
    await stack.api.call({ org, ...anonymous });
    await refund(stack.api, org);
    await stack.api.call({ org, tool: "list_orders", context: { subject: { id: "c_2" } } });
    await stack.api.eraseSubject({ org, subject: "c_1" });

    const [exported, key] = await Promise.all([audit("export", "--org", org), audit("key")]);
    const lines = exported.stdout.trim().split("\n");
    const entries = lines.map((line) => JSON.parse(line));
    expect(entries.flatMap(({ personal }) => (personal ? JSON.parse(personal).subject : []))).toEqual(["c_2"]);
    expect(exported.stdout).not.toMatch(/example\.com|order_id|"chat/);

    // The format as the manual describes it, with none of Onceward's code.
    const rows = entries.filter(({ kind }) => kind === "row");
    const hash = rows.reduce(
      (last, { event }) =>
        createHash("sha256")
          .update(last + event)
          .digest("hex"),
      "0".repeat(64),
    );
    const end = entries.at(-1);
    const statement = JSON.stringify(["onceward.trail.v1", "end", org, rows.length, hash, end.at]);
    const signature = Buffer.from(end.signature.split(".")[1], "base64url");
    expect(verify(null, Buffer.from(statement), createPublicKey(key.stdout), signature)).toBe(true);

    const otherKey = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" });
    const offline = async (text: string, pem = key.stdout) => {
      const args = ["audit", "verify", "--file", await saved(text), "--public-key", await saved(pem)];
      const { code, stdout, stderr } = await stack.cli(args, { env: { ONCEWARD_URL: "", ONCEWARD_KEY: "" } });
      return `${code} ${stdout}${stderr}`;
    };
    expect(await offline(`\uFEFF${lines.join("\r\n")}\r\n\r\n`)).toMatch(
      /^0 The trail is intact.* with personal data erased/,
    );
    expect(await offline(lines.slice(0, -2).join("\n"))).toMatch(/^1 .*without a signed end/s);
    expect(await offline(exported.stdout, otherKey)).toMatch(/^1 .*trusted key/s);
    expect(await offline(exported.stdout.slice(0, -20))).toMatch(
      new RegExp(`^2 .*saved:${lines.length} is not a line`),
    );
  });
});

test("G7: a crash between storing and acknowledging stores nothing twice, and a kept checkpoint exposes a restore", async ({
  expect,
}) => {
  const org = "crash";
  const call = () => stack.api.call({ org, ...customerCall("list_orders") });
  const calls = async () => (await stack.api.searchTrail({ org, type: "call" })).items;
  await stack.api.putOrganisation({ org });
  await stack.api.getCheckpoint({ org });
  await stack.servers.sql(`create table backup as select * from audit.heads where org = '${org}'`);

  await writeFile(join(crashPoints, "audit_stored"), "");
  await call();
  await expect.poll(() => existsSync(join(crashPoints, "audit_stored.reached"))).toBe(true);
  await stack.process("audit").kill();
  await call();
  await stack.process("audit").start();
  await expect.poll(() => stack.servers.sql("select from invoker.outbox")).toHaveLength(0);
  expect(await calls()).toHaveLength(2);
  expect(await stack.api.verifyTrail({ org })).toMatchObject({ state: "intact" });

  const checkpoint = await saved(JSON.stringify(await stack.api.getCheckpoint({ org })));
  await stack.servers.sql(`
    delete from audit.trail t using backup b where t.org = b.org and t.seq > b.seq;
    delete from audit.checkpoints c using backup b where c.org = b.org;
    update audit.heads h set (seq, hash, seal) = (b.seq, b.hash, b.seal) from backup b where h.org = b.org`);
  expect(await stack.api.verifyTrail({ org })).toMatchObject({ state: "tampered" });
  await stack.process("audit").restart();
  expect(await audit("verify", "--org", org, "--checkpoint", checkpoint)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Rows \d+ to \d+ are missing/),
  });
});
