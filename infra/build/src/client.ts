import { execFileSync } from "node:child_process";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { repositoryRoot } from "./bundle.ts";

const entry = "libs/client/src/index.ts";

/** The workspaces are not published, so the declarations must reach each other by path. */
async function linkDeclarations(types: string): Promise<void> {
  const files = (await readdir(types, { recursive: true })).filter((name) => name.endsWith(".d.ts"));
  for (const file of files.map((name) => join(types, name))) {
    const linked = (await readFile(file, "utf8")).replace(/"@onceward\/([\w-]+)"/g, (_, name: string) => {
      const folder = name === "contracts" ? name : `libs/${name}`;
      return `"${relative(dirname(file), join(types, folder, "src/index.js"))}"`;
    });
    await writeFile(file, linked.replace(/("\.[^"]*)\.ts"/g, '$1.js"'));
  }
}

/** Builds `onceward/client`, which also runs in a browser. */
export async function buildClient(outdir: string): Promise<void> {
  await build({
    absWorkingDir: repositoryRoot,
    entryPoints: { client: entry },
    outdir,
    bundle: true,
    platform: "browser",
    format: "esm",
    target: "es2023",
    external: ["zod"],
    logLevel: "error",
  });
  const types = join(outdir, "types");
  execFileSync("node_modules/.bin/tsc", ["--project", "infra/build/tsconfig.client.json", "--outDir", types], {
    cwd: repositoryRoot,
    stdio: "inherit",
  });
  await linkDeclarations(types);
}
