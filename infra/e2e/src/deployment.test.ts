import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { internalSubjects, platformSubjects, serviceNames } from "@onceward/contracts";
import { startBank } from "@onceward/demo-bank";
import { findProgram } from "@onceward/stack";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { cleanEnv, findTool, freePort, runCommand, scratchDirectory } from "./harness/index.ts";
import { applyBank } from "./testing/apply-bank.ts";
import { connectNats, customerCall, gate, refund } from "./testing/calls.ts";
import { type Certificate, selfSigned } from "./testing/certificate.ts";
import { compose, composeFile, composeNatively, type NativeCompose } from "./testing/compose.ts";

const banks = await startBank();
afterAll(banks.close);
const demoAddress = `127.0.0.1:${await freePort()}`;
const variables = { ONCEWARD_ALLOW_EGRESS: `${new URL(banks.url).host},${demoAddress}` };

const addBank = ({ cli }: NativeCompose, org: string) => applyBank(cli, banks.another(), org);

const dockerCompose = findTool("docker-compose");
test.skipIf(!dockerCompose)("docker-compose accepts the file with every profile (skipped without it)", async () => {
  const args = ["--file", composeFile, "--profile", "*", "config", "--format", "json"];
  const { code, stdout, stderr } = await runCommand(dockerCompose, args, { env: cleanEnv });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const { services } = JSON.parse(stdout);
  for (const name of [...serviceNames, "nats", "postgres", "redis"])
    expect(services[name].healthcheck, name).toBeDefined();
  const published = Object.values(services).flatMap(({ ports = [] }) => ports);
  expect(new Set(published.map(({ host_ip }) => host_ip))).toEqual(new Set(["127.0.0.1"]));
  const mounted = Object.values(services).flatMap(({ volumes = [] }) => volumes);
  expect(mounted.filter(({ type, source }) => type === "bind" && !existsSync(source))).toEqual([]);
});

describe("the compose file's commands, users and settings, run natively", { timeout: 180_000 }, () => {
  let deployment: NativeCompose;
  let replicas: Awaited<ReturnType<NativeCompose["up"]>>;
  const settingsOf = (service: string) => parseEnv(deployment.read(service, "/secrets/settings.env"));
  const statuses = () => Promise.all(replicas.map(async ({ healthUrl }) => (await fetch(healthUrl)).status));

  beforeAll(async () => {
    deployment = await composeNatively({ variables });
    return deployment.down;
  });

  test("replicas that start together on an empty database all migrate safely and become ready", async () => {
    replicas = await deployment.up({ audit: 2, policy: 3, invoker: 2 });
    expect(new Set(await statuses())).toEqual(new Set([200]));
    expect((await fetch(`${deployment.url}/readyz`)).status).toBe(200);
  });

  test("each replica serves its metrics on the port that Prometheus is told to scrape", async () => {
    const prometheus = parse(readFileSync(join(composeFile, "../infra/observability/prometheus.yml"), "utf8"));
    const [{ port }] = prometheus.scrape_configs[0].dns_sd_configs;
    for (const { service, healthUrl } of replicas) {
      expect(compose.services[service].environment.ONCEWARD_HEALTH_PORT).toBe(String(port));
      expect(await (await fetch(new URL("/metrics", healthUrl))).text(), service).toMatch(/^# TYPE /m);
    }
  });

  test("the demo profile plays its story", async () => {
    const addresses = { "http://edge:8080": deployment.url, "demo:7401": demoAddress };
    const args = deployment.commandOf("demo").map((word) => addresses[word] ?? word);
    expect(await deployment.cli(...args.filter((word) => word !== "--serve"))).toMatchObject({ code: 0 });
    expect(replicas.map((replica) => replica.output()).join()).not.toMatch(/permissions.violation/i);
  });

  test("each service gets only its own secrets, which running init again leaves as they are", async () => {
    const before = serviceNames.map(settingsOf);
    expect(await runCommand(process.execPath, deployment.initArgs, { env: cleanEnv })).toMatchObject({ code: 0 });
    expect(serviceNames.map(settingsOf)).toEqual(before);
    expect(Object.keys(settingsOf("edge"))).toEqual(["ONCEWARD_NATS_URL"]);
    for (const name of serviceNames) expect(compose.services[name].volumes).toEqual([`${name}-secrets:/secrets:ro`]);
  });

  test("a service's Postgres role can use no schema but its own", async () => {
    const asPolicy = (text: string) => deployment.sql(text, settingsOf("policy").ONCEWARD_POSTGRES_URL);
    await expect(asPolicy("select count(*) from policy.outbox")).resolves.toHaveLength(1);
    await expect(asPolicy("select count(*) from invoker.outbox")).rejects.toThrow("permission denied");
    await expect(asPolicy("create table public.extra ()")).rejects.toThrow("permission denied");
  });

  test.for([
    ["platform", internalSubjects.request("policy", "listAllConnections")],
    ["audit", internalSubjects.request("invoker", "listUnresolved")],
    ["edge", internalSubjects.events("policy", "changes")],
    ["discovery", platformSubjects.call("acme")],
  ])("the NATS user %s may not publish to %s", async ([user, subject], { onTestFinished }) => {
    const url =
      user === "platform" ? deployment.read("demo", "/secrets/platform-nats.url") : settingsOf(user).ONCEWARD_NATS_URL;
    const nats = await connectNats(url);
    onTestFinished(() => nats.close());
    await expect(nats.request(subject, "{}", { timeout: 30_000, noMux: true })).rejects.toThrow(
      /Permissions Violation/,
    );
  });

  test.for([
    ["policy", { ONCEWARD_NATS_URL: "localhost:4222" }, /ONCEWARD_NATS_URL: Expected nats:/],
    ["policy", { ONCEWARD_OPERATOR_KEY_FILE: "/no/such/file" }, /ONCEWARD_OPERATOR_KEY_FILE/],
    ["invoker", { ONCEWARD_MASTER_KEY_FILE: "/no/such/file" }, /\/no\/such\/file/],
    ["invoker", { ONCEWARD_ALLOW_EGRESS: "no-port" }, /ONCEWARD_ALLOW_EGRESS/],
    ["invoker", { ONCEWARD_REDIS_URL: "localhost" }, /ONCEWARD_REDIS_URL/],
    ["edge", { ONCEWARD_PORT: "eighty" }, /ONCEWARD_PORT/],
  ] as const)("%s refuses to start with %j, and names the cause", async ([service, env, cause]) => {
    const replica = await deployment.run(service, env);
    await expect(replica.ready()).rejects.toThrow(cause);
    expect(await replica.exited).toBe(2);
    expect(replica.output()).not.toMatch(/^\s+at /m);
  });

  test.for(["NATS", "POSTGRES", "REDIS"])("a wrong %s password is named, but not printed", async (server) => {
    const setting = `ONCEWARD_${server}_URL`;
    const url = Object.assign(new URL(settingsOf("invoker")[setting]), { password: "mistyped-password" });
    const replica = await deployment.run("invoker", { [setting]: url.href });
    await expect(replica.ready()).rejects.toThrow(setting);
    expect(replica.output()).not.toContain("mistyped-password");
  });

  test("G5: SIGTERM lets a write in flight finish, and turns none into unknown", async () => {
    const bank = await addBank(deployment, "drain");
    const reply = gate();
    bank.misbehave("orders.refund", { after: reply });
    const answer = refund(deployment.api, "drain");
    await expect.poll(() => bank.effects()).toHaveLength(1);

    const stopping = replicas.filter(({ service }) => service === "invoker" || service === "edge");
    const exits = stopping.map((replica) => replica.stop());
    const isReady = ({ healthUrl }) =>
      fetch(healthUrl).then(
        ({ ok }) => ok,
        () => false,
      );
    await expect.poll(() => Promise.all(stopping.map(isReady))).toEqual([false, false, false]);
    const successor = await deployment.run("invoker");
    await successor.ready();
    reply.open();
    expect(await answer).toMatchObject({ state: "confirmed_success" });
    expect(await Promise.all(exits)).toEqual([0, 0, 0]);

    const edge = await deployment.run("edge");
    await edge.ready();
    replicas = [...replicas.filter((replica) => replica.isRunning()), successor, edge];
    expect(bank.calls("refunds.find")).toEqual([]);
  });

  test("a service is not ready while Postgres is down, and is again afterwards", async () => {
    await deployment.postgres.stop();
    expect(await statuses()).toEqual(replicas.map(({ service }) => (service === "edge" ? 200 : 503)));
    expect((await fetch(`${deployment.url}/readyz`)).status).toBe(503);
    await deployment.postgres.start();
    await expect.poll(async () => new Set(await statuses())).toEqual(new Set([200]));
  });

  test("a backup restores into a new Postgres with its receipts, secrets and trail", async () => {
    const bank = await addBank(deployment, "backup");
    const { operationId } = await refund(deployment.api, "backup");
    const dump = join(scratchDirectory(), "onceward.dump");
    const postgresTool = (name: string, ...args: string[]) =>
      runCommand(findProgram(name, cleanEnv), ["--dbname", deployment.postgresUrl, ...args]);
    expect(await postgresTool("pg_dump", "--format=custom", "--file", dump)).toMatchObject({ code: 0 });

    await Promise.all(replicas.map((replica) => replica.stop()));
    await deployment.createPostgres();
    const restored = await postgresTool("pg_restore", "--clean", "--if-exists", "--single-transaction", dump);
    expect(restored).toMatchObject({ code: 0 });
    replicas = await deployment.up();

    expect(await refund(deployment.api, "backup")).toMatchObject({ operationId, duplicate: true });
    expect(await deployment.api.call({ org: "backup", ...customerCall("list_cards") })).toMatchObject({ state: "ok" });
    expect(bank.effects()).toHaveLength(1);
    expect(await deployment.cli("audit", "verify", "--org", "backup")).toMatchObject({ code: 0 });
  });
});

test("all three servers are reached over TLS, and each certificate is verified", async ({ onTestFinished }) => {
  const tls = { nats: await selfSigned(), postgres: await selfSigned(), redis: await selfSigned() };
  function trusting(certificates: Certificate[]) {
    const file = join(scratchDirectory(), "authorities.pem");
    writeFileSync(file, certificates.map(({ certFile }) => readFileSync(certFile, "utf8")).join(""));
    return { NODE_EXTRA_CA_CERTS: file };
  }
  const deployment = await composeNatively({ variables, tls, env: trusting(Object.values(tls)) });
  onTestFinished(deployment.down);
  await deployment.up();
  await addBank(deployment, "tls");
  // NATS and Redis accept nothing but TLS here. Postgres says what each connection uses.
  expect(await refund(deployment.api, "tls")).toMatchObject({ state: "confirmed_success" });
  const used = "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where usename like 'onceward%'";
  expect(await deployment.sql(used)).toEqual([{ ssl: true }]);

  for (const [server, untrusted] of Object.entries(tls)) {
    const replica = await deployment.run("invoker", trusting(Object.values(tls).filter((each) => each !== untrusted)));
    await expect(replica.ready(), server).rejects.toThrow(new RegExp(`ONCEWARD_${server}_URL.*certificate`, "i"));
  }
}, 180_000);
