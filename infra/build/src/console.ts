import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryRoot } from "./bundle.ts";

/** Builds the console into `outdir/console`, where the edge looks for it. */
export async function buildConsole(outdir: string): Promise<void> {
  const args = ["build", "--outDir", join(outdir, "console"), "--emptyOutDir", "--logLevel", "warn"];
  await promisify(execFile)(join(repositoryRoot, "node_modules/.bin/vite"), args, {
    cwd: join(repositoryRoot, "services/console"),
    env: { ...process.env, NODE_ENV: "production" },
  });
}
