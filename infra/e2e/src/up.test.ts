import { chownSync, cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { basename, dirname, join } from "node:path";
import { createApi } from "@onceward/client";
import { startBank } from "@onceward/demo-bank";
import { startProgram } from "@onceward/stack";
import { afterAll, describe, type TestContext, test } from "vitest";
import { cleanEnv, freePort, runCommand, scratchDirectory, startServers, testBundle } from "./harness/index.ts";
import { applyBank } from "./testing/apply-bank.ts";
import { gate, refund } from "./testing/calls.ts";

const bundle = await testBundle();
const banks = await startBank();
afterAll(banks.close);

const isRoot = process.getuid?.() === 0;
const serverNames = ["nats", "postgres", "redis"];

const onceward = (args: string[], env = {}) =>
  runCommand(process.execPath, [bundle, ...args], { env: { ...cleanEnv, ...env } });

/** Runs `onceward up` until the test ends, and resolves once /readyz says 200. */
async function up({ expect, onTestFinished }: TestContext, data: string, env = {}) {
  const port = String(await freePort());
  const args = [bundle, "up", "--data", data, "--port", port, "--allow-egress", new URL(banks.url).host];
  const program = startProgram(process.execPath, args, { env: { ...cleanEnv, ...env } });
  onTestFinished(async () => void (await program.stop()), 60_000);
  const url = `http://127.0.0.1:${port}`;
  await program.untilOutput(/Onceward is ready/);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  const key = readFileSync(join(data, "operator.key"), "utf8").trim();
  const cli = (...args: string[]) => onceward(args, { ONCEWARD_URL: url, ONCEWARD_KEY: key });

  const addBank = (org: string) => applyBank(cli, banks.another(), org);
  return { program, port, cli, addBank, api: createApi({ url, key }) };
}

/** The servers of this data directory that still accept connections. */
async function listening(data: string): Promise<string[]> {
  const answers = (name: string) =>
    new Promise<string[]>((resolve) => {
      const socket = connect(Number(readFileSync(join(data, name, "port"), "utf8")), "127.0.0.1");
      socket.on("error", () => resolve([])).on("connect", () => resolve([name]));
      socket.end();
    });
  return (await Promise.all(serverNames.map(answers))).flat();
}

describe.concurrent("onceward up", { timeout: 180_000 }, () => {
  test("keeps its secrets private and its directory to itself; Ctrl-C finishes a write and stops all", async (context) => {
    const { expect } = context;
    const data = join(scratchDirectory(), "below 0700", "it's data");
    const { program, api, port, addBank } = await up(context, data);
    const secrets = ["operator.key", "master.key", "audit.key", "servers.key", "platform-nats.url"];
    for (const name of secrets) expect(statSync(join(data, name)).mode & 0o777, name).toBe(0o600);
    expect(statSync(data).mode & 0o777).toBe(0o700);

    const second = await onceward(["up", "--data", data, "--port", String(await freePort())]);
    expect(second).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`another Onceward (process ${program.pid})`),
    });
    const busy = await onceward(["up", "--data", scratchDirectory(), "--port", port]);
    expect(busy).toMatchObject({ code: 2, stderr: expect.stringContaining(`Port ${port} is in use`) });
    expect(await listening(data)).toEqual(serverNames);

    const bank = await addBank("acme");
    const reply = gate();
    bank.misbehave("orders.refund", { after: reply });
    const answer = refund(api, "acme");
    await expect.poll(() => bank.effects()).toHaveLength(1);
    // A terminal signals the whole group.
    process.kill(-program.pid, "SIGINT");
    await expect.poll(() => api.listOrganisations({}).then(Boolean, () => false)).toBe(false);
    reply.open();
    expect(await answer).toMatchObject({ state: "confirmed_success" });
    expect(await program.exited).toBe(0);
    expect(await listening(data)).toEqual([]);
  });

  test("G5: after kill -9 the next start has all data, and so has a copy of the stopped directory", async (context) => {
    const { expect } = context;
    const data = scratchDirectory();
    const first = await up(context, data);
    const bank = await first.addBank("acme");
    bank.misbehave("orders.refund", { after: "drop" });
    const { operationId } = await refund(first.api, "acme");
    first.program.signal("SIGKILL");

    const second = await up(context, data);
    const settled = { state: "confirmed_success", operationId };
    await expect.poll(() => second.api.getOperation({ org: "acme", id: operationId })).toMatchObject(settled);
    await second.program.stop("SIGKILL");
    await expect.poll(() => listening(data)).toEqual([]);
    await expect
      .poll(() => statSync(join(data, "postgres/data/postmaster.pid"), { throwIfNoEntry: false }))
      .toBeUndefined();

    const copy = join(scratchDirectory(), "copy");
    await runCommand("cp", ["-a", data, copy]);
    const third = await up(context, copy);
    expect(await refund(third.api, "acme")).toMatchObject({ ...settled, duplicate: true });
    expect(bank.effects()).toHaveLength(1);
    expect(await third.cli("audit", "verify", "--org", "acme")).toMatchObject({ code: 0 });
  });

  test("uses the servers that the environment names, and stops with the cause if its own server dies", async (context) => {
    const { expect, onTestFinished } = context;
    const servers = await startServers();
    onTestFinished(servers.stop);
    await servers.sql("create database given");
    const data = scratchDirectory();
    const postgres = servers.urls.postgres.replace(/postgres$/, "given");
    const { program, api, addBank } = await up(context, data, {
      ONCEWARD_POSTGRES_URL: postgres,
      ONCEWARD_SERVERS: "native",
    });
    await addBank("acme");
    expect(await refund(api, "acme")).toMatchObject({ state: "confirmed_success" });
    expect(statSync(join(data, "postgres"), { throwIfNoEntry: false })).toBeUndefined();

    const password = /requirepass (\w+)/.exec(readFileSync(join(data, "redis/redis.conf"), "utf8"))?.[1];
    const redis = connect(Number(readFileSync(join(data, "redis/port"), "utf8")), "127.0.0.1");
    redis
      .on("error", () => {})
      .end(`AUTH ${password}\r\nSHUTDOWN\r\n`)
      .resume();
    expect(await program.exited).not.toBe(0);
    expect(program.output()).toContain("redis-server stopped");
  });

  test("tries to install missing programs, and prints the command if that fails", async ({ expect }) => {
    const programs = scratchDirectory();
    await writeFile(join(programs, "brew"), `#!/bin/sh\necho "brew was asked to $*"\nexit 1\n`, { mode: 0o755 });
    const env = { ONCEWARD_SERVERS: "native", ONCEWARD_PROGRAM_PATH: programs, PATH: programs };
    const { code, stderr } = await onceward(
      ["up", "--data", scratchDirectory(), "--port", String(await freePort())],
      env,
    );
    expect(code).toBe(2);
    expect(stderr).toContain("brew was asked to install nats-server postgresql@17 redis");
    expect(stderr).toContain("Install with:\n  brew install nats-server postgresql@17 redis");
  });

  test("the demo plays to its end for an ordinary user, below a 0700 directory", async ({ expect, onTestFinished }) => {
    const home = mkdtempSync("/tmp/onceward-home-");
    onTestFinished(() => rmSync(home, { recursive: true, force: true }));
    const user = isRoot ? { uid: 65_534, gid: 65_534 } : undefined;
    // Root's own Node and bundle may be out of that user's reach.
    cpSync(process.execPath, join(home, "bin/node"));
    const ownLibraries = process.report.getReport().sharedObjects.filter((path) => path.includes("/bin/../lib/"));
    for (const path of ownLibraries) cpSync(realpathSync(path), join(home, "lib", basename(path)));
    cpSync(dirname(bundle), join(home, "dist"), { recursive: true });
    await writeFile(join(home, "package.json"), '{ "type": "module" }');
    if (user) chownSync(home, user.uid, user.gid);

    const env = { PATH: cleanEnv.PATH, HOME: home, TMPDIR: home };
    const args = ["dist/onceward.js", "demo", "--port", String(await freePort())];
    const result = await runCommand(isRoot ? "./bin/node" : process.execPath, args, { ...user, cwd: home, env });
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("shows one refund") });
  });
});
