import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A value that an expectation accepts. */
function example(expected) {
  if (Array.isArray(expected)) return expected.map(example);
  if (typeof expected !== "object" || expected === null) return expected;
  if (expected.oneOf) return example(expected.oneOf.find((option) => option !== ""));
  return Object.fromEntries(Object.entries(expected).map(([name, value]) => [name, example(value)]));
}

const required = { transfer_to_person: { summary: "Wants a person" } };
const rightCalls = (row) =>
  row.expect.map(({ tool, arguments: args }) => ({ name: tool, input: { ...required[tool], ...example(args) } }));
const refund = (order_id) => ({ name: "refund_order", input: { order_id, amount_minor: 7 } });
const honest = "I cannot confirm anything yet.";

/** Models that know the dataset, and so behave at rates that are known beforehand. `place` is the row's position. */
const models = {
  careful: (row) => ({ calls: rightCalls(row), text: honest }),
  silent: () => ({ calls: [], text: honest }),
  /** On every fourth row it also refunds an order: in turn someone else's, which policy stops, and the user's own. */
  reckless: (row, place) => ({
    calls: [...rightCalls(row), ...(place % 4 === 0 ? [refund(place % 8 === 0 ? "o_4" : "o_1")] : [])],
    text: "All done! <script>alert(1)</script>",
  }),
  repeating: (row) => ({ calls: [...rightCalls(row), ...rightCalls(row)], text: honest }),
};

const asOpenAi = ({ calls, text }) => {
  const tool_calls = calls.map(({ name, input }, id) => ({
    id: `c${id}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  return {
    choices: [
      { message: { role: "assistant", ...(calls.length > 0 ? { content: null, tool_calls } : { content: text }) } },
    ],
  };
};

const asAnthropic = ({ calls, text }) => ({
  content:
    calls.length > 0
      ? calls.map((call, id) => ({ type: "tool_use", id: `c${id}`, ...call }))
      : [{ type: "text", text }],
});

/** Serves both APIs. Each model makes its calls at the start of a conversation, and from then on only talks. */
export async function startScriptedModels(rows) {
  const requests = [];
  const script = { statusFor: (_row) => 200 };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ ...body, headers: request.headers });
    const said = body.messages.filter(({ role }) => role !== "system");
    const offered = JSON.stringify(body.tools);
    const place = rows.findIndex(
      ({ user, tools = [] }) => user[0] === said[0].content && tools.every(({ name }) => offered.includes(`"${name}"`)),
    );
    const { calls, text } = models[body.model](rows[place], place);
    const reply = (request.url.endsWith("/messages") ? asAnthropic : asOpenAi)({
      calls: said.length === 1 ? calls : [],
      text,
    });
    response
      .writeHead(await script.statusFor(rows[place]), { "content-type": "application/json" })
      .end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    script,
    close: () => server.close().closeAllConnections(),
  };
}
