import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";
import { parseSync, Visitor } from "vite";

/**
 * In Node 20, an object literal that begins with a spread and gains a key gets a new hidden class every time, which
 * slows every function that later reads it. Spreading `null` first means the same, and takes V8's ordinary path.
 */
export function withSteadyShapes(path: string, source: string): string {
  const cuts: number[] = [];
  new Visitor({
    ObjectExpression({ properties: [first] }) {
      if (first?.type === "SpreadElement") cuts.push(first.start);
    },
  }).visit(parseSync(path, source).program);
  cuts.sort((a, b) => a - b);
  return [0, ...cuts].map((from, index) => source.slice(from, cuts[index])).join("...null, ");
}

export const steadyShapes: Plugin = {
  name: "steady-shapes",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: withSteadyShapes(path, await readFile(path, "utf8")),
      loader: "ts",
    }));
  },
};
