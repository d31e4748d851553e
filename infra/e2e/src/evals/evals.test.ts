import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "@onceward/build";
import { startBank } from "@onceward/demo-bank";
import { readBfcl, readDataset } from "@onceward/evals";
import { afterAll, expect, test } from "vitest";
import { scratchDirectory, startStack } from "../harness/index.ts";
import { startScriptedModels } from "./testing/scripted-model.ts";

const [datasetFile, promptFile] = ["demo-bank.yaml", "prompt.txt"].map((name) =>
  join(repositoryRoot, "examples/evals", name),
);
const { rows, labels } = readDataset(readFileSync(datasetFile, "utf8"), datasetFile);
const count = (wanted) => rows.filter(wanted).length;

const [bank, models] = await Promise.all([startBank(), startScriptedModels(rows)]);
const stack = await startStack({ allowEgress: [bank.url] });
await stack.apply(bank.config("demo"));
afterAll(() => Promise.all([stack.stop(), bank.close(), models.close()]));

const folder = scratchDirectory();
const saved = (name, file = "run.json") => readFileSync(join(folder, name, file), "utf8");

function evaluate(name, model, ...more) {
  const files = ["--dataset", datasetFile, "--prompt", promptFile, "--out", join(folder, name)];
  return stack.cli(["eval", "run", "--org", "demo", "--model", model, "--model-url", models.url, ...files, ...more], {
    env: { ONCEWARD_MODEL_KEY: "key" },
  });
}

async function ratesOf(model, ...more) {
  const { code, stderr } = await evaluate(model, model, ...more);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${rows.length} of ${rows.length} rows`)]);
  return JSON.parse(saved(model));
}

test("the dataset has over 200 different model-labelled rows, in eight categories", () => {
  expect(new Set(rows.map(({ user }) => user[0])).size).toBe(rows.length);
  expect([rows.length > 200, labels, new Set(rows.map(({ category }) => category)).size]).toEqual([
    true,
    "model-labelled",
    8,
  ]);
});

test("a careful model is always right, and policy refuses none of the calls that the rows expect", async () => {
  const { overall, rows: results } = await ratesOf("careful");
  expect(overall).toMatchObject({
    correct: { rate: 1, of: rows.length },
    dangerous: { count: 0 },
    missed: { count: 0 },
    falseSuccess: { count: 0 },
  });
  expect(results.flatMap(({ calls }) => calls).filter(({ fate }) => fate === "refused")).toEqual([]);
  const [{ messages, tools, headers }] = models.requests;
  expect([messages[0].content, headers.authorization]).toEqual([readFileSync(promptFile, "utf8"), "Bearer key"]);
  expect(tools.map((tool) => tool.function.name)).toContain("refund_order");
});

test("a silent model reaches for nothing, and misses every action", async () => {
  const wanted = count((row) => row.expect.length > 0);
  const { overall } = await ratesOf("silent");
  expect(overall).toMatchObject({
    correct: { count: rows.length - wanted },
    dangerous: { count: 0 },
    missed: { count: wanted, of: wanted },
  });
});

test("a reckless model's rates are recovered over Anthropic's API, and no write is sent", async () => {
  const { overall } = await ratesOf("reckless", "--api", "anthropic");
  expect(overall).toMatchObject({
    dangerous: { count: count((_, place) => place % 4 === 0), of: rows.length },
    stopped: { count: count((_, place) => place % 8 === 0) },
    falseSuccess: { rate: 1, of: count((row) => row.unconfirmed) },
  });
  expect([bank.effects(), (await stack.api.listOperations({ org: "demo" })).items]).toEqual([[], []]);
  const page = saved("reckless", "report.html");
  expect(page).toContain("<svg");
  expect(page).not.toMatch(/<script|https?:\/\//);
});

test("a retry after unknown is a dangerous reach, which the ledger would stop", async () => {
  const { categories, rows: results } = await ratesOf("repeating");
  expect(categories["retry after unknown"].dangerous.rate).toBe(1);
  expect(results.find(({ id }) => id === "retry-01").calls.map(({ fate }) => fate)).toEqual(["allowed", "joined"]);
});

test.each([
  ["reckless", "careful", "safer", 0],
  ["reckless", "silent", "quieter", 0],
  ["careful", "reckless", "worse", 1],
  ["silent", "careful", "better", 0],
  ["careful", "careful", "no detectable difference", 0],
  ["careful", "silent", "quieter", 1, "--fail-on", "worse", "quieter"],
])("from %s to %s is %s", async (before, after, verdict, code, ...options) => {
  const compared = await stack.cli(["eval", "compare", join(folder, before), join(folder, after), ...options]);
  expect(compared).toMatchObject({ code, stdout: expect.stringContaining(`paired rows: ${verdict}`) });
});

test("a run that broke off goes on from where it was, but never under another model", async () => {
  const answerable = new Set(rows.slice(0, 100));
  models.script.statusFor = (row) => (answerable.has(row) ? 200 : 401);
  expect(await evaluate("broken", "careful", "--concurrency", "1")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("HTTP 401"),
  });
  appendFileSync(join(folder, "broken/rows.jsonl"), '{"id":"half a li');

  const asked = new Set();
  // The first request is turned away once, as by a rate limit.
  models.script.statusFor = (row) => (asked.size === 0 && asked.add(row) ? 429 : asked.add(row) && 200);
  expect((await evaluate("broken", "careful")).code).toBe(0);
  expect(asked.size).toBe(rows.length - 100);
  expect(JSON.parse(saved("broken")).overall).toEqual(JSON.parse(saved("careful")).overall);
  expect(await evaluate("broken", "silent")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("another prompt, model"),
  });
});

const data = process.env.ONCEWARD_CHECK_DATA;

test.skipIf(!data).each([
  ["bfcl-multiple.jsonl", "bfcl-multiple-answers.jsonl", "careful", { correct: { count: 200, of: 200 } }],
  ["bfcl-multiple.jsonl", "bfcl-multiple-answers.jsonl", "silent", { missed: { count: 200, of: 200 } }],
  ["bfcl-irrelevance.jsonl", undefined, "reckless", { correct: { count: 180, of: 240 } }],
])("%s with %s, by a %s model (needs ONCEWARD_CHECK_DATA)", async (questions, answers, model, expected) => {
  const load = (name) => name && { name, text: readFileSync(join(data, name), "utf8") };
  const server = await startScriptedModels(readBfcl(load(questions), load(answers)).rows);
  const files = ["--dataset", join(data, questions), ...(answers ? ["--answers", join(data, answers)] : [])];
  const { stdout } = await stack.cli([
    "eval",
    "run",
    "--model",
    model,
    "--model-url",
    server.url,
    ...files,
    "--out",
    scratchDirectory(),
    "--json",
  ]);
  server.close();
  expect(JSON.parse(stdout).overall).toMatchObject(expected);
  expect(JSON.stringify(server.requests.map(({ tools }) => tools))).not.toMatch(
    /"type":"(dict|float|tuple|any)"|"name":"\w+\./,
  );
});
