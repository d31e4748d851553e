import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { type Env, SettingsError } from "@onceward/runtime";

const packages = {
  "nats-server": { apt: "nats-server", brew: "nats-server" },
  postgres: { apt: "postgresql", brew: "postgresql@17" },
  "redis-server": { apt: "redis-server", brew: "redis" },
  chromium: { apt: "chromium", brew: "chromium" },
};
type ProgramName = keyof typeof packages;

/** Debian and Homebrew keep Postgres off the PATH, in a folder for each version. The newest comes first. */
function postgresFolders(): string[] {
  return ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"].filter(existsSync).flatMap((parent) =>
    readdirSync(parent)
      .filter((name) => /^(postgresql@)?\d+$/.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin")),
  );
}

/** ONCEWARD_PROGRAM_PATH, where it is set, is the only place to look. */
export function findProgram(name: string, env: Env): string | undefined {
  const folders = env.ONCEWARD_PROGRAM_PATH?.split(delimiter) ?? [
    ...(env.PATH ?? "").split(delimiter),
    "/usr/sbin",
    ...postgresFolders(),
  ];
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

function installCommand(missing: ProgramName[], env: Env): string | undefined {
  const list = (manager: "apt" | "brew") => missing.map((name) => packages[name][manager]).join(" ");
  if (findProgram("apt-get", env)) {
    const sudo = process.getuid?.() === 0 ? "" : "sudo ";
    const install = "DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends";
    return `${sudo}apt-get update && ${sudo}${install} ${list("apt")}`;
  }
  return findProgram("brew", env) && `brew install ${list("brew")}`;
}

/** On a terminal the user decides. Elsewhere nobody can type a password, so sudo must need none. */
async function mayRun(command: string): Promise<boolean> {
  if (!process.stdin.isTTY) return !command.startsWith("sudo") || spawnSync("sudo", ["-n", "true"]).status === 0;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Run this now?\n  ${command}\n[Y/n] `).catch(() => "no");
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

/** Installs whichever of these programs are missing, or throws an error that says how to. */
export async function ensurePrograms(names: ProgramName[], env: Env): Promise<void> {
  const stillMissing = () => names.filter((name) => !findProgram(name, env));
  const missing = stillMissing();
  if (missing.length === 0) return;
  const command = installCommand(missing, env);
  process.stderr.write(`Not installed: ${missing.join(", ")}.\n`);
  if (command && (await mayRun(command))) spawnSync("/bin/sh", ["-c", command], { env, stdio: ["inherit", 2, 2] });
  if (stillMissing().length === 0) return;
  const advice = command ? `Install with:\n  ${command}` : "Neither apt nor Homebrew is here to install them.";
  throw new SettingsError(`Onceward needs ${stillMissing().join(", ")}. ${advice}`);
}
