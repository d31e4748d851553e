import { type ExecFileOptions, execFile } from "node:child_process";

export type CommandResult = { code: number; stdout: string; stderr: string };
export type CommandOptions = Pick<ExecFileOptions, "cwd" | "env" | "uid" | "gid"> & { input?: string };

/** Runs a program to its end. A failure is a `code`, not an exception. */
export function runCommand(command: string, args: string[], { input, ...options }: CommandOptions = {}) {
  return new Promise<CommandResult>((resolve) => {
    const child = execFile(command, args, { ...options, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code) || 1 : 0, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}
