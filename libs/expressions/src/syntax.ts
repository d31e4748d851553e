import type { ASTNode } from "@marcbachmann/cel-js";

/** The names in `args.order["id"]`, if the node is nothing but a variable and fixed members of it. */
export function pathOf(node: ASTNode): [string, ...string[]] | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== "." && node.op !== ".?" && node.op !== "[]" && node.op !== "[?]") return undefined;
  const [from, key] = node.args;
  const name = typeof key === "string" ? key : key.op === "value" && key.args;
  const parent = typeof name === "string" && pathOf(from);
  return parent ? [...parent, name] : undefined;
}

/** After one `.?`, the rest of the chain is optional too. */
export function isOptional(node: ASTNode): boolean {
  if (node.op === ".?" || node.op === "[?]") return true;
  return (node.op === "." || node.op === "[]") && isOptional(node.args[0]);
}
