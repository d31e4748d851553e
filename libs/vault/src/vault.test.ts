import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createMasterKeyFile, openSealer, openVault } from "./index.ts";

const binding = { org: "acme", connection: "bank", origin: "https://mcp.example" };
const directory = await mkdtemp(join(tmpdir(), "onceward-vault-"));
afterAll(() => rm(directory, { recursive: true }));

const newKey = () => randomBytes(32).toString("base64");

async function keyFile(content: string | Buffer) {
  const path = join(directory, randomBytes(4).toString("hex"));
  await writeFile(path, content);
  return { ONCEWARD_MASTER_KEY_FILE: path };
}

test("G4: a secret opens only where it was sealed for, and only unaltered", async () => {
  const env = await keyFile(newKey());
  const sealed = await (await openSealer(env)).seal("pässword", binding);
  const vault = await openVault(env);
  expect(await vault.open(sealed, binding)).toBe("pässword");
  for (const field of Object.keys(binding)) {
    await expect(vault.open(sealed, { ...binding, [field]: "other" })).rejects.toThrow("sealed for another");
  }
  for (const ciphertext of ["", sealed.ciphertext.slice(4), (await vault.seal("x", binding)).ciphertext]) {
    await expect(vault.open({ ...sealed, ciphertext }, binding)).rejects.toThrow("altered");
  }
});

test("a new first line seals from then on, and the old key opens until it is removed", async () => {
  const [old, next] = [newKey(), newKey()];
  const env = await keyFile(old);
  const vault = await openVault(env);
  const before = await vault.seal("one", binding);
  await writeFile(env.ONCEWARD_MASTER_KEY_FILE, `${next}\n${old}\n`);
  expect((await vault.seal("two", binding)).masterKeyId).not.toBe(before.masterKeyId);
  expect(await vault.open(before, binding)).toBe("one");
  await expect((await openVault(await keyFile(next))).open(before, binding)).rejects.toThrow(
    "no longer in the key file",
  );
});

test("a key file reads the same however an editor saved it", async () => {
  const key = newKey();
  const sealed = await (await openVault(await keyFile(key))).seal("one", binding);
  for (const content of [`\uFEFF# current\r\n\r\n ${key} \r\n`, Buffer.from(`\uFEFF${key}\r\n`, "utf16le")]) {
    expect(await (await openVault(await keyFile(content))).open(sealed, binding)).toBe("one");
  }
});

test("bad settings are named, and no key is quoted", async () => {
  await expect(openVault({})).rejects.toThrow("ONCEWARD_MASTER_KEY_FILE or ONCEWARD_KMS_KEY_ID");
  await expect(openVault(await keyFile(""))).rejects.toThrow("holds no key");
  await expect(openVault(await keyFile("\nhunter2"))).rejects.toThrow(/^(?!.*hunter2).*:2 is not a master key/);
});

test("a new key file is private, and is never replaced", async () => {
  const path = join(directory, "master.key");
  await createMasterKeyFile(path);
  const first = await readFile(path, "utf8");
  await createMasterKeyFile(path);
  expect(await readFile(path, "utf8")).toBe(first);
  expect((await stat(path)).mode & 0o777).toBe(0o600);
});
