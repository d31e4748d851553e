import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { startProgram } from "@onceward/stack";
import { expect, onTestFinished, test } from "vitest";
import { cleanEnv, freePort, runCommand, scratchDirectory, startStack } from "./harness/index.ts";

test("docs/first-tool.md works as it is written", { timeout: 180_000 }, async () => {
  const port = await freePort();
  const page = await readFile(new URL("../../../docs/first-tool.md", import.meta.url), "utf8");
  const blocks = page.replaceAll("7500", String(port)).matchAll(/^```(\w+)(?: title="(.*)")?\n([^`]*)^```/gm);
  const cwd = scratchDirectory();
  // This stands in for the page's `onceward up` and its settings, whose ports may be taken.
  const stack = await startStack({ allowEgress: [`127.0.0.1:${port}`] });
  onTestFinished(stack.stop);
  const env = { ...cleanEnv, ONCEWARD_URL: stack.url, ONCEWARD_KEY: stack.operatorKey, ONCEWARD_ORG: "acme" };
  const prelude = `set -e; onceward() { "${process.execPath}" "${stack.bundle}" "$@"; }`;

  let printed = "";
  let checked = 0;
  for (const [, language, title, body] of blocks) {
    if (language === "js" || language === "yaml") await appendFile(join(cwd, title), body);
    else if (title === "keeps running") {
      const shop = startProgram(process.execPath, [join(cwd, "shop.mjs")], { env: cleanEnv });
      onTestFinished(() => shop.stop("SIGKILL"));
      await shop.untilOutput(/listening/);
    } else if (language === "sh" && !title) {
      const { code, stdout, stderr } = await runCommand("sh", ["-c", `${prelude}\n${body}`], { cwd, env });
      expect({ body, code, stderr }).toEqual({ body, code: 0, stderr: "" });
      printed = stdout;
    } else if (language === "text") {
      for (const line of body.trimEnd().split("\n")) expect(printed).toContain(line);
      checked++;
    }
  }
  expect(checked).toBe(4);
});
