import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, realpathSync } from "node:fs";
import { chown, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Program, startProgram } from "../program.ts";
import { writeSecretFile } from "../secrets.ts";
import type { Server, ServerPlan } from "../server.ts";
import { waitUntil } from "../wait.ts";
import { supervise } from "./supervise.ts";

/** Postgres refuses to run as root, so root runs it as its own user, or else as nobody. */
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("/bin/sh", ["-c", `id ${flag} postgres 2>&- || id ${flag} nobody`]));
  return { uid: id("-u"), gid: id("-g") };
}

export function nativePostgres(path: string, plan: ServerPlan): Server {
  const user = unprivilegedUser();
  const dataDirectory = join(plan.directory, "data");
  // That user may be unable to walk down to the folder, say below /root. An open descriptor needs no walking.
  const folder = user ? "/proc/self/fd/4" : plan.directory;

  function run(program: string, args: string[]): Program {
    const descriptor = openSync(plan.directory, "r");
    // Readiness is read from the log, which must therefore be in English.
    const env = { PATH: process.env.PATH, LC_ALL: "C" };
    const command = join(dirname(realpathSync(path)), program);
    const started = startProgram(command, args, { ...user, env, descriptor, cwd: "/", orphanSignal: "INT" });
    closeSync(descriptor);
    return started;
  }

  /** Works under another name, so that an interrupted first start leaves no half-made cluster. */
  async function createCluster(): Promise<void> {
    const passwordFile = join(plan.directory, "password");
    await rm(`${dataDirectory}.new`, { recursive: true, force: true });
    await writeSecretFile(passwordFile, plan.password);
    if (user) for (const owned of [plan.directory, passwordFile]) await chown(owned, user.uid, user.gid);
    const initdb = run("initdb", [
      ...[`--pgdata=${folder}/data.new`, "--encoding=UTF8", "--locale=C"],
      ...["--username=postgres", `--pwfile=${folder}/password`, "--auth=scram-sha-256"],
    ]);
    if ((await initdb.exited) !== 0) throw initdb.failure();
    await rm(passwordFile);
    await rename(`${dataDirectory}.new`, dataDirectory);
  }

  async function launch(): Promise<Program> {
    if (!existsSync(dataDirectory)) await createCluster();
    const settings = [
      ...["listen_addresses=127.0.0.1", `port=${plan.port}`, "unix_socket_directories="],
      ...["max_connections=200", "max_wal_size=2GB", "log_error_verbosity=terse", "log_min_error_statement=panic"],
    ];
    let program!: Program;
    // After kill -9, the previous server may still be shutting down.
    await waitUntil("the previous Postgres to stop", async () => {
      program = run("postgres", ["-D", `${folder}/data`, ...settings.flatMap((setting) => ["-c", setting])]);
      try {
        await program.untilOutput(/database system is ready to accept connections/);
        return true;
      } catch (error) {
        if (/lock file .* already exists|shared memory block .* still in use/.test(program.output())) return false;
        throw error;
      }
    });
    return program;
  }

  return supervise(plan, { launch, dataDirectory, signals: { orderly: "SIGINT", abrupt: "SIGQUIT" } });
}
