import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "@onceward/build";
import { expect, test } from "vitest";

const read = (path: string) => readFileSync(join(repositoryRoot, path), "utf8");

const promised = [...read("README.md").matchAll(/^\| (G\d+) \|/gm)].map(([, id]) => id);

const testFiles = ["contracts", "libs", "services", "infra"]
  .flatMap((folder) =>
    readdirSync(join(repositoryRoot, folder), { recursive: true }).map((name) => `${folder}/${name}`),
  )
  .filter((path) => /\.test\.tsx?$/.test(path) && !path.includes("node_modules"));

// A title may start with several ids, as in "G2: G4: ...". One that is skipped or still to do proves nothing.
const titles = testFiles.flatMap((path) => [...read(path).matchAll(/(?<!\.skip|\.todo)\(\s*["`]((?:G\d+[:,] )+)/g)]);
const tested = new Set(titles.flatMap(([, ids]) => ids.match(/G\d+/g)));

test("every guarantee in the README has a test, and no test names one that is not there", () => {
  expect(promised).not.toEqual([]);
  expect([...tested].sort()).toEqual([...promised].sort());
});
