import { type SpawnOptions, spawn } from "node:child_process";
import { basename } from "node:path";
import type { Writable } from "node:stream";
import { SettingsError } from "@onceward/runtime";
import { waitUntil } from "./wait.ts";

type ProgramOptions = Pick<SpawnOptions, "cwd" | "env" | "uid" | "gid"> & {
  /** What the program is sent if this process dies first. */
  orphanSignal?: "TERM" | "INT" | "KILL";
  /** An open file or directory, which the program receives as descriptor 4. */
  descriptor?: number;
  onOutput?(text: string): void;
};

export type Program = ReturnType<typeof startProgram>;

const keptCharacters = 64 * 1024;

// The watcher blocks on a pipe from this process. It reads a line if the program ended first, and the end of the
// file if this process did, even by kill -9. `exec` keeps the shell's id, so signals reach the program itself.
const watched = (signal: string) =>
  `(read -r _ <&3 || { kill -${signal} $$; kill -CONT $$; }) >/dev/null 2>&1 & exec "$@" 3<&-`;

/** Starts a program that cannot outlive this process. */
export function startProgram(command: string, args: string[], options: ProgramOptions = {}) {
  const { orphanSignal = "TERM", descriptor, onOutput, ...spawnOptions } = options;
  const child = spawn("/bin/sh", ["-c", watched(orphanSignal), "sh", command, ...args], {
    ...spawnOptions,
    // In its own group it misses the terminal's Ctrl-C, and so stays up while the services drain.
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe", descriptor ?? "ignore"],
  });
  const lifeline = (child.stdio[3] as Writable).on("error", () => {});
  let output = "";
  let running = true;

  function record(text: string): void {
    output = (output + text).slice(-keptCharacters);
    onOutput?.(text);
  }
  child.stdout?.setEncoding("utf8").on("data", record);
  child.stderr?.setEncoding("utf8").on("data", record);
  child.once("error", (error) => record(error.message));
  child.once("exit", () => lifeline.end("\n"));
  const exited = new Promise<number | null>((resolve) =>
    child.once("close", (code) => {
      running = false;
      resolve(code);
    }),
  );

  const failure = () =>
    new SettingsError(`${basename(command)} stopped:\n${output.trim().split("\n").slice(-15).join("\n")}`);

  return {
    pid: child.pid as number,
    /** The exit code, or null after a signal. */
    exited,
    isRunning: () => running,
    output: () => output,
    /** An error that quotes the program's last words. */
    failure,
    signal: (signal: NodeJS.Signals) => void child.kill(signal),
    untilOutput: (pattern: RegExp) =>
      waitUntil(`${basename(command)} to print ${pattern}`, () => {
        if (pattern.test(output)) return true;
        if (!running) throw failure();
        return false;
      }),
    stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
      child.kill(signal);
      child.kill("SIGCONT");
      return exited;
    },
  };
}
