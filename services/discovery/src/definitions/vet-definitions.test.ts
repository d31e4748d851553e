import { expect, test } from "vitest";
import { vetMcpTools } from "./vet-definitions.ts";

const tool = (name, rest = {}) => ({ name, inputSchema: { type: "object" }, ...rest });

test("G8: each bad definition is set aside alone, with its reason", async () => {
  const deep = JSON.parse(`${'{"not":'.repeat(80)}{}${"}".repeat(80)}`);
  const { definitions, setAside } = await vetMcpTools([
    tool("good", { description: null, outputSchema: { properties: {} } }),
    "text",
    { name: "no_schema" },
    tool("list", { inputSchema: { type: "array" } }),
    tool("deep", { inputSchema: deep }),
    tool("huge", { description: "x".repeat(2 ** 21) }),
    tool("nul\0"),
    ...[tool("twin"), tool("twin", { description: "Another" }), tool("twin")],
    ...[tool("repeated"), tool("repeated")],
  ]);
  expect(definitions.map(({ name }) => name)).toEqual(["good", "repeated"]);
  expect(Object.fromEntries(setAside.map(({ name, reason }) => [name, reason]))).toEqual({
    "(tool 2)": "It is not an object",
    no_schema: expect.stringMatching(/^inputSchema: /),
    list: "The schema does not describe an object",
    deep: expect.stringMatching(/nested deeper/),
    huge: expect.stringMatching(/larger than 1 MB/),
    "nul\0": expect.stringMatching(/^Its name/),
    twin: "Two different tools have this name",
  });
});

test("G2: an MCP server cannot make its tool an HTTP request", async () => {
  const { definitions } = await vetMcpTools([tool("x", { http: { method: "DELETE", path: "/", parameters: [] } })]);
  expect(definitions).toEqual([tool("x")]);
});

test("more tools than the limit are refused as a whole", async () => {
  await expect(vetMcpTools(Array.from({ length: 5001 }, (_, at) => tool(`t${at}`)))).rejects.toThrow(/5001 tools/);
});
