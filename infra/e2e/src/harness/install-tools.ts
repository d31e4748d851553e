import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { ensurePrograms, findProgram } from "@onceward/stack";
import { condaTools, findTool, type Tool, toolPrefix } from "./tools.ts";

function installFromConda(micromamba: string, tool: Tool): void {
  console.log(`Installing ${condaTools[tool][0]} from conda-forge.`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const args = ["create", "--yes", "--quiet", "--prefix", toolPrefix(tool), ...channel, ...condaTools[tool]];
  if (spawnSync(micromamba, args, { stdio: ["ignore", "ignore", "inherit"] }).status === 0) return;
  rmSync(toolPrefix(tool), { recursive: true, force: true });
}

// With a Docker engine the servers run in containers, so whether one is missing is for the tests to say.
await ensurePrograms(["nats-server", "postgres", "redis-server", "chromium"], process.env).catch((error) =>
  console.warn(error.message),
);

const micromamba = findProgram("micromamba", process.env);
for (const tool of Object.keys(condaTools) as Tool[]) {
  if (micromamba && !findTool(tool)) installFromConda(micromamba, tool);
  if (!findTool(tool))
    console.warn(`micromamba could not provide ${condaTools[tool][0]}: tests that need it are skipped.`);
}
