import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bundleCli, repositoryRoot } from "./bundle.ts";

const dist = join(repositoryRoot, "dist");
await rm(dist, { recursive: true, force: true });
await bundleCli(dist);
