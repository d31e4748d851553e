import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bundleCli, repositoryRoot } from "./bundle.ts";
import { buildClient } from "./client.ts";
import { buildConsole } from "./console.ts";

const dist = join(repositoryRoot, "dist");
await rm(dist, { recursive: true, force: true });
await Promise.all([bundleCli(dist), buildConsole(dist), buildClient(dist)]);
