import { ParseError } from "@marcbachmann/cel-js";
import { type Json, limits, type Template } from "@onceward/contracts";
import { LRUCache } from "lru-cache";
import { type Budget, newBudget } from "./budget.ts";
import { compile, type Program } from "./compile.ts";
import { Failure } from "./failure.ts";
import { toJson, type Value } from "./value.ts";

export type Scope = Record<string, Json | undefined>;
export type Evaluated = { ok: true; value: Json } | { ok: false; error: string };

const programs = new LRUCache<string, Program | Failure>({
  maxSize: 4_000_000,
  sizeCalculation: (_, source) => source.length + 16,
  memoMethod: tryToCompile,
});

function tryToCompile(source: string): Program | Failure {
  if (source.length > limits.expressionCharacters) {
    return new Failure(`An expression may have at most ${limits.expressionCharacters} characters`);
  }
  try {
    return compile(source);
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown;
    if (!(thrown instanceof ParseError)) return new Failure("The expression cannot be parsed");
    return new Failure(`${thrown.summary} at character ${(thrown.range?.start ?? 0) + 1}`);
  }
}

function run(source: string, scope: Scope, budget: Budget, isPredicate = false): Value {
  const program = programs.memo(source);
  if (program instanceof Failure) throw program;
  return program.run({ scope, locals: [], budget, isPredicate });
}

function attempt(calculate: () => Json): Evaluated {
  try {
    return { ok: true, value: calculate() };
  } catch (thrown) {
    // Any other message was not written here, and might quote data.
    if (!(thrown instanceof Failure)) return { ok: false, error: "The expression cannot be evaluated" };
    return { ok: false, error: thrown.source ? `${thrown.message}: ${thrown.source}` : thrown.message };
  }
}

/** Pass one budget to many evaluations to bound them together. An absent optional gives null. */
export function evaluate(source: string, scope: Scope, budget = newBudget()): Evaluated {
  return attempt(() => toJson(run(source, scope, budget), budget));
}

/** Undefined where the expression fails or is no boolean, which proves nothing either way. */
export function holds(source: string, scope: Scope, budget = newBudget()): boolean | undefined {
  try {
    const value = run(source, scope, budget, true);
    return typeof value === "boolean" ? value : undefined;
  } catch {
    return undefined;
  }
}

const bareArgument = /^args(\.\w+)+$/;

/** Evaluates every string of a template. An absent optional, or an argument that was not passed, is left out. */
export function fill(template: Template, scope: Scope): Evaluated {
  const budget = newBudget();
  function fillPart(part: Template): Value {
    if (typeof part === "string") return run(bareArgument.test(part) ? part.replace(".", ".?") : part, scope, budget);
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(fillPart);
    return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, fillPart(value)]));
  }
  return attempt(() => toJson(fillPart(template), budget));
}

/** What is wrong with an expression that may use these variables, if anything. */
export function checkExpression(source: string, variables: string[]): string | undefined {
  const program = programs.memo(source);
  if (program instanceof Failure) return program.message;
  const unknown = program.references.find(([name = ""]) => !variables.includes(name))?.[0];
  if (unknown === undefined) return undefined;
  return `There is no variable ${unknown} here; use ${variables.join(", ")}, or put text in quotes: '"${unknown}"'`;
}

/** The longest fixed paths that an expression reads, such as `args.order_id`. None if it does not compile. */
export function references(source: string): string[] {
  const program = programs.memo(source);
  return program instanceof Failure ? [] : [...new Set(program.references.map((path) => path.join(".")))];
}
