import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

let parent: string | undefined;

/** A new private directory, removed soon after this process ends, however it ends. */
export function scratchDirectory(): string {
  if (!parent) {
    parent = mkdtempSync(join(tmpdir(), "onceward-test-"));
    // The pause lets orphaned servers finish writing first.
    const sweeper = spawn("/bin/sh", ["-c", 'read -r _; sleep 2; rm -rf "$0"', parent], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    sweeper.unref();
    (sweeper.stdin as Socket).unref();
  }
  return mkdtempSync(join(parent, "d"));
}
