import { rm } from "node:fs/promises";
import type { Program } from "../program.ts";
import type { Server, ServerPlan } from "../server.ts";

type Launch = {
  /** Resolves once the program accepts connections. */
  launch(): Promise<Program>;
  dataDirectory: string;
  signals?: { orderly: NodeJS.Signals; abrupt: NodeJS.Signals };
};

/** Makes a server of a program, and reports it if the program ends unasked. */
export function supervise({ port, onCrash }: ServerPlan, { launch, dataDirectory, signals }: Launch): Server {
  const { orderly, abrupt } = signals ?? { orderly: "SIGTERM", abrupt: "SIGKILL" };
  let current: Program | undefined;

  async function start(): Promise<void> {
    if (current) return;
    const program = await launch();
    current = program;
    void program.exited.then(() => current === program && onCrash(program.failure()));
  }

  async function stop({ abruptly = false } = {}): Promise<void> {
    const program = current;
    current = undefined;
    await program?.stop(abruptly ? abrupt : orderly);
  }

  async function wipe(): Promise<void> {
    await stop({ abruptly: true });
    await rm(dataDirectory, { recursive: true, force: true });
    await start();
  }

  return { host: "127.0.0.1", port, start, stop, wipe };
}
