import { symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildConsole, bundleCli, repositoryRoot } from "@onceward/build";
import type { Plugin } from "esbuild";
import { oncePerRun } from "./once-per-run.ts";

const crashHook: Plugin = {
  name: "crash-hook",
  setup(build) {
    const path = fileURLToPath(new URL("crash-hook.ts", import.meta.url));
    build.onResolve({ filter: /\/crash-point\.ts$/ }, () => ({ path }));
  },
};

/** The path of the CLI, built once per run for each set of plugins, which are told apart by name. */
export async function testBundle(options: { plugins?: Plugin[]; console?: boolean } = {}): Promise<string> {
  const { plugins = [] } = options;
  const name = ["bundle", ...plugins.map((plugin) => encodeURIComponent(plugin.name))].join("+");
  const directory = await oncePerRun(name, async (directory) => {
    await writeFile(join(directory, "package.json"), '{ "type": "module" }');
    await symlink(join(repositoryRoot, "node_modules"), join(directory, "node_modules"));
    await bundleCli(join(directory, "dist"), [...plugins, crashHook]);
  });
  if (options.console) await oncePerRun(`${name}.console`, () => buildConsole(join(directory, "dist")));
  return join(directory, "dist/onceward.js");
}
