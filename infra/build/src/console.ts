import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryRoot } from "./bundle.ts";

/** Builds the console into `outdir/console`, where the edge looks for it. */
export async function buildConsole(outdir: string): Promise<void> {
  const cwd = join(repositoryRoot, "services/console");
  if (!existsSync(cwd)) return;
  const args = ["build", "--outDir", join(outdir, "console"), "--emptyOutDir", "--logLevel", "warn"];
  await promisify(execFile)(join(repositoryRoot, "node_modules/.bin/vite"), args, {
    cwd,
    env: { ...process.env, NODE_ENV: "production" },
  });
}
