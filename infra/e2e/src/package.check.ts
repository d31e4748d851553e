import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "@onceward/build";
import { startProgram } from "@onceward/stack";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { cleanEnv, freePort, runCommand, scratchDirectory } from "./harness/index.ts";

// What `npm run` adds would point the inner npm at this checkout.
const env = Object.fromEntries(
  Object.entries(cleanEnv).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
);
const source = join(scratchDirectory(), "source");

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runCommand(command, args, { cwd, env });
  expect(code, `${command} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** Plays the demo, and returns the address at which it goes on serving. */
async function serveDemo(command: string, cwd: string): Promise<string> {
  const port = await freePort();
  const demo = startProgram(command, ["demo", "--serve", "--port", String(port)], { cwd, env });
  onTestFinished(async () => void (await demo.stop()), 60_000);
  await demo.untilOutput(/Ctrl-C stops everything/);
  return `http://127.0.0.1:${port}`;
}

async function expectConsole(url: string): Promise<void> {
  const page = await (await fetch(`${url}/console/`)).text();
  const [, script = ""] = /<script[^>]* src="([^"]+)"/.exec(page) ?? [];
  expect(script, page).not.toBe("");
  expect((await fetch(new URL(script, `${url}/console/`))).headers.get("content-type")).toContain("javascript");
}

// Only what is committed counts, as it does for a user.
beforeAll(() => run(repositoryRoot, "git", "clone", "--quiet", ".", source).then(() => {}));

test("from npm pack: the demo, the console, and the client with its types", async () => {
  const app = scratchDirectory();
  await run(source, "npm", "pack", "--pack-destination", app);
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  await run(app, "/bin/sh", "-c", "npm install --no-audit ./onceward-*.tgz");
  const crashHooks = await runCommand("grep", ["-rl", "ONCEWARD_TEST_", "node_modules/onceward/dist"], { cwd: app });
  expect(crashHooks).toEqual({ code: 1, stdout: "", stderr: "" });
  const url = await serveDemo(join(app, "node_modules/.bin/onceward"), app);

  writeFileSync(
    join(app, "agent.ts"),
    `import { createApi } from "onceward/client";
     export async function listCards(url: string, key: string) {
       const context = { subject: { id: "c_1" } };
       const { state } = await createApi({ url, key }).call({ org: "demo", tool: "list_cards", context });
       // @ts-expect-error: the states are a closed set
       if (state === "no such state") throw new Error();
       return state;
     }`,
  );
  await run(app, join(repositoryRoot, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "agent.ts");
  const script = `import { readFileSync } from "node:fs";
    import { listCards } from "./agent.js";
    console.log(await listCards("${url}", readFileSync(".onceward/operator.key", "utf8").trim()));`;
  expect(await run(app, process.execPath, "--input-type=module", "--eval", script)).toBe("ok\n");
  await expectConsole(url);
});

test("from a git URL, installed globally: the demo and the console", async () => {
  const prefix = scratchDirectory();
  await run(prefix, "npm", "install", "--global", "--install-links", "--prefix", prefix, `git+file://${source}`);
  await expectConsole(await serveDemo(join(prefix, "bin/onceward"), prefix));
});
