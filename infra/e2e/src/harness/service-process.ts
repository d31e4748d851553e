import type { ServiceName } from "@onceward/contracts";
import type { Env } from "@onceward/runtime";
import { type Program, startProgram } from "@onceward/stack";

export type ServiceProcess = ReturnType<typeof serviceProcess>;

type Plan = { bundle: string; args: string[]; services: readonly ServiceName[]; env: Env; log(text: string): void };

/** One `onceward up` or `onceward run`, across its restarts. */
export function serviceProcess({ bundle, args, services, env, log }: Plan) {
  let program: Program;
  let logs = "";

  function onOutput(text: string): void {
    logs += text;
    log(text);
  }

  /** Resolves once it is ready. `extraEnv` holds for this start only. */
  async function start(extraEnv: Env = {}): Promise<void> {
    if (program?.isRunning()) return;
    const options = { env: { ...env, ...extraEnv }, orphanSignal: "KILL" as const, onOutput };
    program = startProgram(process.execPath, [bundle, ...args], options);
    await program.untilOutput(/^(Onceward|The \w+ service) is ready/m);
  }

  const kill = async () => void (await program?.stop("SIGKILL"));

  return {
    services,
    env,
    start,
    kill,
    pid: () => program.pid,
    logs: () => logs,
    isRunning: () => program.isRunning(),
    exited: () => program.exited,
    signal: (signal: NodeJS.Signals) => program.signal(signal),
    pause: () => program.signal("SIGSTOP"),
    resume: () => program.signal("SIGCONT"),
    /** Sends SIGTERM, and resolves to the exit code once it has drained. */
    stop: () => program.stop(),
    async restart(extraEnv?: Env): Promise<void> {
      await kill();
      await start(extraEnv);
    },
  };
}
