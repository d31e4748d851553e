import { type ASTNode, Environment } from "@marcbachmann/cel-js";
import { type Budget, spend, spendOnText } from "./budget.ts";
import { epochMs } from "./compare.ts";
import { Failure, fail } from "./failure.ts";
import { functions } from "./functions.ts";
import { macros, seek } from "./macros.ts";
import { negate, operators } from "./operators.ts";
import { compilePattern } from "./pattern.ts";
import { Ratio } from "./ratio.ts";
import { isOptional, pathOf } from "./syntax.ts";
import { parseDuration } from "./time.ts";
import { asBool, asList, asText, isMap, isNumber, keysOf, memberOf, type Value, type ValueMap } from "./value.ts";

/** The state of one evaluation. `locals` holds the variables of the macros being run, outermost first. */
export type Run = { scope: ValueMap; locals: Value[]; budget: Budget; isPredicate: boolean };

type Step = (run: Run) => Value;

export type Program = { run: Step; references: string[][] };

type Context = { source: string; locals: string[]; references: string[][] };

// Only the library's parser is used. Its evaluator rounds decimals, backtracks in patterns, has no limit on cost
// and quotes data in errors.
const parser = new Environment({ enableOptionalTypes: true, limits: { maxDepth: 64, maxAstNodes: 1000 } });

const typeNames = new Map([
  ...["bool", "string", "list", "map"].map((name) => [name, name] as const),
  ["int", "number"],
  ["double", "number"],
  ["null_type", "null"],
]);

const providerVariables = new Set(["result", "event", "item"]);

export function compile(source: string): Program {
  const references: string[][] = [];
  return { run: compileNode(parser.parse(source).ast, { source, locals: [], references }), references };
}

function compileNode(node: ASTNode, context: Context): Step {
  const path = pathOf(node);
  if (!path || context.locals.includes(path[0]) || typeNames.has(path[0])) return compileOperation(node, context);
  context.references.push(path);
  // The shorter paths inside this one are not references of their own.
  return compileOperation(node, { ...context, references: [] });
}

function compileOperation(node: ASTNode, context: Context): Step {
  const step = stepFor(node, context);
  return (run) => {
    try {
      spend(run.budget, 1);
      return step(run);
    } catch (thrown) {
      if (thrown instanceof Failure) thrown.source ??= context.source.slice(node.start, node.end);
      throw thrown;
    }
  };
}

function stepFor(node: ASTNode, context: Context): Step {
  const child = (inner: ASTNode) => compileNode(inner, context);
  switch (node.op) {
    case "value": {
      const value = literal(node.args, context.source.slice(node.start, node.end));
      return () => value;
    }
    case "id":
      return variable(node.args, context);
    case ".":
    case ".?":
    case "[]":
    case "[?]":
      return member(node.args[0], node.args[1], isOptional(node), context);
    case "list": {
      const items = node.args.map(child);
      return (run) => items.map((item) => item(run)).filter((item) => item !== undefined);
    }
    case "map": {
      const entries = node.args.map(([key, value]) => [child(key), child(value)] as const);
      return (run) => Object.fromEntries(entries.map(([key, value]) => [asText(key(run)), value(run)]));
    }
    case "?:": {
      const [test, then, otherwise] = [child(node.args[0]), child(node.args[1]), child(node.args[2])];
      return (run) => (asBool(test(run)) ? then(run) : otherwise(run));
    }
    case "||":
    case "&&": {
      const sides = node.args.map(child);
      return (run) => seek(node.op === "||", sides, (side) => side(run), run.budget);
    }
    case "!_":
    case "-_": {
      const operand = child(node.args);
      return node.op === "!_" ? (run) => !asBool(operand(run)) : (run) => negate(operand(run));
    }
    case "call":
      return call(node.args[0], node.args[1], context);
    case "rcall":
      return call(node.args[0], [node.args[1], ...node.args[2]], context);
    default: {
      const [left, right, operator] = [child(node.args[0]), child(node.args[1]), operators[node.op]];
      return (run) => operator(left(run), right(run), run.budget);
    }
  }
}

function literal(parsed: unknown, written: string): Value {
  if (typeof parsed === "bigint") return Number.isSafeInteger(Number(parsed)) ? Number(parsed) : new Ratio(parsed);
  if (typeof parsed === "number") {
    const exact = Ratio.parse(written);
    return exact.toJson() === parsed ? parsed : exact;
  }
  if (typeof parsed === "object" && parsed !== null) fail("Bytes and unsigned integers are not supported");
  return parsed as Value;
}

function variable(name: string, context: Context): Step {
  const slot = context.locals.lastIndexOf(name);
  if (slot >= 0) return (run) => run.locals[slot];
  if (typeNames.has(name)) return () => typeNames.get(name);
  if (name === "now") return ({ scope, budget }) => new Date(epochMs(scope.now ?? new Date(), budget));
  return ({ scope }) => present(memberOf(scope, name));
}

const present = (value: Value) => (value === undefined ? fail("There is no such value") : value);

function member(from: ASTNode, key: ASTNode | string, optional: boolean, context: Context): Step {
  const container = optional ? compileLeniently(from, context) : compileNode(from, context);
  const name = typeof key === "string" ? () => key : compileNode(key, context);
  if (!optional) return (run) => present(memberOf(container(run), name(run)));
  return (run) => {
    const value = container(run);
    return value == null ? undefined : memberOf(value, name(run));
  };
}

/** A plain path that is absent wherever it breaks off, so that `has(subject.attributes.plan)` needs no other guard. */
function compileLeniently(node: ASTNode, context: Context): Step {
  const strict = compileNode(node, context);
  const [root, ...names] = pathOf(node) ?? [];
  if (root === undefined) return strict;
  const slot = context.locals.lastIndexOf(root);
  return (run) =>
    names.reduce<Value>(
      (value, name) => (value == null ? undefined : memberOf(value, name)),
      slot >= 0 ? run.locals[slot] : memberOf(run.scope, root),
    );
}

function call(name: string, operands: ASTNode[], context: Context): Step {
  const [first, second] = operands;
  if (first && macros.has(name)) return macro(name, first, operands.slice(1), context);
  if (first && name === "has" && operands.length === 1) {
    const value = compileLeniently(first, context);
    return (run) => value(run) != null;
  }
  if (first && second && (name === "orValue" || name === "or") && operands.length === 2) {
    const [value, fallback] = [compileNode(first, context), compileNode(second, context)];
    return (run) => value(run) ?? fallback(run);
  }
  const definition = functions.get(name) ?? fail(`There is no function ${name}()`);
  if (!definition.takes.includes(operands.length)) fail(`${name}() has the wrong number of arguments`);
  checkLiterals(name, operands);
  const steps = operands.map((operand) => (name === "size" ? collection : compileNode)(operand, context));
  return (run) => {
    const values = steps.map((step) => step(run));
    for (const value of values) {
      if (typeof value === "string") spendOnText(run.budget, 80 + value.length);
      else spend(run.budget, isNumber(value) ? Ratio.of(value).cost * 4 : 10);
    }
    return definition.call(values, run.budget);
  };
}

function checkLiterals(name: string, [first, second]: ASTNode[]): void {
  if (name === "duration" && typeof first?.args === "string" && first.op === "value") parseDuration(first.args);
  if (name !== "matches") return;
  if (second?.op !== "value" || typeof second.args !== "string") fail("Write the pattern of matches() in quotes");
  if (!compilePattern(second.args)) fail("The pattern is too large or not valid RE2, which has no lookaround");
}

/** As proof, a provider's field must be a real list: `size(result.refunds) > 0` must not hold for the text "error". */
function collection(node: ASTNode, context: Context): Step {
  const step = compileNode(node, context);
  if (!providerVariables.has(pathOf(node)?.[0] ?? "")) return step;
  return (run) => (run.isPredicate ? asList(step(run)) : step(run));
}

function macro(name: string, range: ASTNode, [local, ...bodies]: ASTNode[], context: Context): Step {
  const definition = macros.get(name);
  if (local?.op !== "id" || !definition?.takes.includes(bodies.length)) fail(`Write list.${name}(x, expression)`);
  const items = collection(range, context);
  const slot = context.locals.length;
  const steps = bodies.map((body) => compileNode(body, { ...context, locals: [...context.locals, local.args] }));
  return (run) => {
    const [first, second] = steps.map((step) => (item: Value) => {
      run.locals[slot] = item;
      return step(run);
    });
    const value = items(run);
    const list = isMap(value) ? keysOf(value, run.budget) : asList(value);
    return first && definition.run(list, run.budget, first, second);
  };
}
