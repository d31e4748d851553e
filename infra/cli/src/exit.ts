import { Problem } from "@onceward/contracts";
import { SettingsError } from "@onceward/runtime/settings";
import { CommanderError } from "commander";
import { plainLines } from "./output.ts";

export const exitCodes = {
  ok: 0,
  failed: 1,
  badInput: 2,
  notPermitted: 3,
  notFound: 4,
  unavailable: 5,
  unresolved: 6,
} as const;

export const exitCodeHelp = `
Exit codes:
  0  done
  1  refused, or a check or call did not succeed
  2  bad usage, input or settings
  3  the key is not valid, or lacks the role
  4  not found
  5  Onceward did not answer
  6  an operation is not resolved yet`;

/** Ends a command with a message for the person at the terminal, and no stack trace. */
export class CommandError extends Error {
  override readonly name = "CommandError";
  readonly exitCode: number;

  constructor(message: string, exitCode: number = exitCodes.badInput) {
    super(message);
    this.exitCode = exitCode;
  }
}

function exitCodeOf({ status }: Problem): number {
  if (status === 401 || status === 403) return exitCodes.notPermitted;
  if (status === 404) return exitCodes.notFound;
  if (status >= 500) return exitCodes.unavailable;
  return [400, 413, 422].includes(status) ? exitCodes.badInput : exitCodes.failed;
}

/** Prints what went wrong, and returns the exit code for it. */
export function reportError(error: unknown): number {
  // Commander has printed its own message already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.ok : exitCodes.badInput;
  const [message, exitCode] = describe(error);
  console.error(`error: ${plainLines(message)}`);
  return exitCode;
}

function describe(error: unknown): [message: string, exitCode: number] {
  if (error instanceof Problem) return [error.message, exitCodeOf(error)];
  if (error instanceof CommandError) return [error.message, error.exitCode];
  if (error instanceof SettingsError) return [error.message, exitCodes.badInput];
  if (!(error instanceof Error)) return [String(error), exitCodes.failed];
  // A system error, such as a missing file or a port in use, is no bug of ours.
  return ["syscall" in error ? error.message : (error.stack ?? error.message), exitCodes.failed];
}
