import { describe, test } from "vitest";
import { connectTo } from "../testing/connect.ts";
import { scriptedMcp, type Turn } from "../testing/index.ts";

const toolsFrom = (first: number, count: number) =>
  Array.from({ length: count }, (_, index) => ({ name: `t${first + index}`, inputSchema: { type: "object" } }));

async function listWith(script: (turn: Turn) => unknown, onTestFinished, revision?: string) {
  const mcp = scriptedMcp({ revision });
  mcp.on["tools/list"] = script;
  return (await (await connectTo(mcp.handle, onTestFinished)).list()).tools;
}

function pagesOf700(failures: number) {
  return ({ params, reply, response }: Turn) => {
    const first = Number(params.cursor ?? 0);
    if (first === 100 && failures-- > 0) return response.writeHead(500).end("a stack trace");
    return reply({ tools: toolsFrom(first, 50), nextCursor: first < 650 ? `${first + 50}` : undefined });
  };
}

describe.concurrent("a listing", () => {
  test("finds 700 tools in pages of 50, although page 3 fails once", async ({ expect, onTestFinished }) => {
    expect(await listWith(pagesOf700(1), onTestFinished)).toEqual(toolsFrom(0, 700));
  });

  test("G1: fails as a whole if a page keeps failing, without quoting the server", async ({
    expect,
    onTestFinished,
  }) => {
    await expect(listWith(pagesOf700(9), onTestFinished)).rejects.toThrow(
      /^The server answered HTTP 500 on the request for its tools\.$/,
    );
  });

  test("ends without duplicates when every page has the same cursor", async ({ expect, onTestFinished }) => {
    expect(await listWith((t) => t.reply({ tools: toolsFrom(0, 2), nextCursor: "c" }), onTestFinished)).toEqual(
      toolsFrom(0, 2),
    );
  });

  test("follows an empty cursor", async ({ expect, onTestFinished }) => {
    const script = (t: Turn) =>
      t.reply(t.params.cursor === "" ? { tools: toolsFrom(1, 1) } : { tools: toolsFrom(0, 1), nextCursor: "" });
    expect(await listWith(script, onTestFinished)).toEqual(toolsFrom(0, 2));
  });

  test("gives up on pages without end", async ({ expect, onTestFinished }) => {
    const script = (t: Turn) => t.reply({ tools: toolsFrom(t.id * 1000, 1000), nextCursor: `${t.id}` });
    await expect(listWith(script, onTestFinished)).rejects.toThrow("more than 5000 tools");
  });

  test("passes on odd tools as they are, and keeps a 64-bit bound a number", async ({ expect, onTestFinished }) => {
    const tools = `[{"name":"a","outputSchema":{},"inputSchema":{"maximum":9223372036854775807}},${"[".repeat(99)}${"]".repeat(99)}]`;
    const listed = await listWith((t) => t.response.end(`{"id":${t.id},"result":{"tools":${tools}}}`), onTestFinished);
    expect(listed).toEqual(JSON.parse(tools));
  });

  test("drops a tool whose x-mcp-header is invalid", async ({ expect, onTestFinished }) => {
    const bad = { name: "bad", inputSchema: { properties: { a: { type: "string", "x-mcp-header": "a b" } } } };
    expect(await listWith((t) => t.reply({ tools: [bad, ...toolsFrom(0, 1)] }), onTestFinished, "2026-07-28")).toEqual(
      toolsFrom(0, 1),
    );
  });
});
