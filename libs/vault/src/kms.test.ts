import { spawn } from "node:child_process";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { findTool, freePort, scratchDirectory } from "@onceward/e2e";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createMasterKeyFile, openVault } from "./index.ts";

const moto = findTool("moto_server");
const binding = { org: "acme", connection: "bank", origin: "https://mcp.example" };

describe.skipIf(!moto)("AWS KMS (skipped unless micromamba has provided moto)", () => {
  let server: ReturnType<typeof spawn>;
  let config: object;
  const newKeyId = async () => (await new KMS(config).createKey({})).KeyMetadata.Arn;

  beforeAll(async () => {
    vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
    const port = await freePort();
    server = spawn(moto, ["-H", "127.0.0.1", "-p", `${port}`], { stdio: "ignore" });
    const credentials = { accessKeyId: "test", secretAccessKey: "test" };
    config = { endpoint: `http://127.0.0.1:${port}`, region: "eu-west-1", credentials, defaultsMode: "standard" };
    // Its first answer is slow, because it loads the service then.
    await vi.waitFor(newKeyId, { timeout: 90_000, interval: 200 });
  });
  afterAll(() => void server.kill());

  test("G4: seals more than KMS itself could, bound by the encryption context", async () => {
    const vault = await openVault({ ONCEWARD_KMS_KEY_ID: await newKeyId() }, config);
    const sealed = await vault.seal("x".repeat(10_000), binding);
    expect(await vault.open(sealed, binding)).toBe("x".repeat(10_000));
    await expect(vault.open(sealed, { ...binding, org: "other" })).rejects.toThrow("KMS could not unwrap");
  });

  test("opens what a key file or an earlier KMS key sealed", async () => {
    const file = { ONCEWARD_MASTER_KEY_FILE: join(scratchDirectory(), "master.key") };
    await createMasterKeyFile(file.ONCEWARD_MASTER_KEY_FILE);
    const earlier = [await openVault(file), await openVault({ ONCEWARD_KMS_KEY_ID: await newKeyId() }, config)];
    const keyId = await newKeyId();
    const vault = await openVault({ ...file, ONCEWARD_KMS_KEY_ID: keyId }, config);
    for (const old of earlier) expect(await vault.open(await old.seal("one", binding), binding)).toBe("one");
    expect((await vault.seal("two", binding)).masterKeyId).toBe(keyId);
  });

  test("rides out an outage on a cached data key, and names the outage otherwise", async () => {
    const vault = await openVault({ ONCEWARD_KMS_KEY_ID: await newKeyId() }, config);
    const [used, unused] = [await vault.seal("one", binding), await vault.seal("two", binding)];
    await vault.open(used, binding);
    await new Promise((resolve) => server.once("exit", resolve).kill());
    expect(await vault.open(used, binding)).toBe("one");
    await expect(vault.open(unused, binding)).rejects.toThrow("KMS could not unwrap a data key (ECONNREFUSED)");
  });
});
