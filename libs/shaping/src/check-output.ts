import type { Issue, Output } from "@onceward/contracts";
import { checkExpression } from "@onceward/expressions";
import { planOf } from "./plan.ts";

/** What is wrong with an output, with paths relative to it. `variables` are those of the call, such as `args`. */
export function checkOutput(output: Output, variables: string[]): Issue[] {
  const check = (path: string[], source: string | undefined, ...more: string[]): Issue[] => {
    const message = source && checkExpression(source, [...new Set([...variables, "result", "http", ...more])]);
    return message ? [{ path, message }] : [];
  };
  return [
    ...planOf(output).issues,
    ...Object.entries(output.computed ?? {}).flatMap(([path, source]) => check(["computed", path], source, "item")),
    ...check(["asOf"], output.asOf),
    ...check(["empty"], output.empty, "error"),
    ...check(["complete"], output.complete),
    ...check(["paging", "next"], output.paging?.next, "page"),
  ];
}
