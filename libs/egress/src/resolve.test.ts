import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { expect, test } from "vitest";
import { resolveWith } from "./resolve.ts";

const [typeA, typeAaaa] = [1, 28];
const records = {
  both: { [typeA]: "08080808", [typeAaaa]: "fd000000000000000000000000000001" },
  four: { [typeA]: "08080404" },
};

/** Answers by the first label of the name. */
function answer(query: Buffer): Buffer {
  const nameEnd = query.indexOf(0, 12);
  const type = query.readUInt16BE(nameEnd + 1);
  const known =
    records[
      query
        .subarray(13, 13 + query[12])
        .toString()
        .toLowerCase()
    ];
  const data = known?.[type];
  const word = (value: number) => value.toString(16).padStart(4, "0");
  const header = `${query.toString("hex", 0, 2)}${known ? "8180" : "8183"}0001${word(data ? 1 : 0)}00000000`;
  const record = data ? `c00c${word(type)}000100000000${word(data.length / 2)}${data}` : "";
  return Buffer.from(header + query.toString("hex", 12, nameEnd + 5) + record, "hex");
}

test("G3: a look-up gives the guard the addresses of both families", async ({ onTestFinished }) => {
  const server = createSocket("udp4").on("message", (query, { port, address }) =>
    server.send(answer(query), port, address),
  );
  await once(server.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const resolver = new Resolver();
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
  const resolve = resolveWith(resolver);

  expect(await resolve("both.example", false)).toEqual(["8.8.8.8", "fd00::1"]);
  expect(await resolve("four.example", false)).toEqual(["8.8.4.4"]);
  await expect(resolve("none.example", false)).rejects.toMatchObject({ code: "ENOTFOUND" });
});
