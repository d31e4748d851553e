import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { createRecords, privateMarker } from "./records.ts";
import { type Arguments, type BankTool, Refusal } from "./tool.ts";
import { cardTools } from "./tools/cards.ts";
import { customerTools } from "./tools/customers.ts";
import { orderTools } from "./tools/orders.ts";
import { transactionTools } from "./tools/transactions.ts";

/** `drop` closes the connection, `hang` never answers, `error` is an `isError` result, `refuse` a clean refusal. */
type Failure = "drop" | "hang" | "error" | { status: number } | { refuse: string };

/** A failure, a delay, or a wait until the test says so. After a delay or a wait the call goes on. */
export type Fault = Failure | { delayMs: number } | { until: Promise<unknown> };

/** What goes wrong before or after the effect, for the next `times` calls (one, if left out). */
export type Misbehaviour = { before?: Fault; after?: Fault; times?: number };

/** A tool's result, or what to do to the HTTP exchange instead of answering. */
export type Outcome = { result: CallToolResult } | { instead: "drop" | "hang" | { status: number } };

type Entry = { tool: string; arguments: Arguments };

const allTools = [...customerTools, ...cardTools, ...transactionTools, ...orderTools];

const errorResult = (text: string): Outcome => ({ result: { isError: true, content: [{ type: "text", text }] } });

async function suffer(fault: Fault | undefined): Promise<Outcome | undefined> {
  if (fault === undefined) return undefined;
  if (fault === "error") return errorResult(`Internal error (${privateMarker} stack trace)`);
  if (typeof fault === "string" || "status" in fault) return { instead: fault };
  if ("refuse" in fault) return errorResult(fault.refuse);
  await ("delayMs" in fault ? sleep(fault.delayMs) : fault.until);
  return undefined;
}

/** The bank's books and behaviour, apart from any transport. */
export function createBank() {
  const tools = new Map(allTools.map((tool) => [tool.definition.name, tool]));
  const records = createRecords();
  const calls: Entry[] = [];
  const effects: Entry[] = [];
  const scripts = new Map<string, Misbehaviour[]>();
  let answersByKey: Map<string, Outcome> | undefined;

  function nextMisbehaviour(tool: string): Misbehaviour {
    const script = scripts.get(tool);
    const next = script?.[0];
    if (!next) return {};
    next.times = (next.times ?? 1) - 1;
    if (next.times <= 0) script.shift();
    return next;
  }

  function run({ definition, run }: BankTool, args: Arguments): Outcome {
    const key = typeof args.idempotency_key === "string" && `${definition.name} ${args.idempotency_key}`;
    const earlier = key && answersByKey?.get(key);
    if (earlier) return earlier;
    try {
      const text = JSON.stringify(run(args, records));
      const outcome: Outcome = { result: { content: [{ type: "text", text }], structuredContent: JSON.parse(text) } };
      if (!definition.annotations?.readOnlyHint) effects.push({ tool: definition.name, arguments: args });
      if (key) answersByKey?.set(key, outcome);
      return outcome;
    } catch (error) {
      if (error instanceof Refusal) return errorResult(error.message);
      throw error;
    }
  }

  const of = (entries: Entry[]) => (tool?: string) => entries.filter((entry) => !tool || entry.tool === tool);

  return {
    records,
    definitions: () => [...tools.values()].map(({ definition }) => definition),
    /** Every call that arrived. */
    calls: of(calls),
    /** Every write that changed the books. */
    effects: of(effects),

    async call(name: string, args: Arguments): Promise<Outcome> {
      calls.push({ tool: name, arguments: args });
      const tool = tools.get(name);
      if (!tool) return errorResult(`No such tool: ${name}`);
      const { before, after } = nextMisbehaviour(name);
      const prevented = await suffer(before);
      if (prevented) return prevented;
      const outcome = run(tool, args);
      return (await suffer(after)) ?? outcome;
    },

    /** Adds to the tool's script, which is played in order. */
    misbehave(tool: string, misbehaviour: Misbehaviour): void {
      scripts.set(tool, [...(scripts.get(tool) ?? []), { ...misbehaviour }]);
    },
    behave: () => scripts.clear(),

    /** From now on, a write that repeats an `idempotency_key` gets the first answer and has no effect. */
    deduplicate(): void {
      answersByKey ??= new Map();
    },

    changeDefinition(name: string, change: Partial<Tool> | "removed"): void {
      const original = allTools.find(({ definition }) => definition.name === name);
      if (!original) throw new Error(`The bank has no tool ${name}.`);
      if (change === "removed") tools.delete(name);
      else tools.set(name, { ...original, definition: { ...original.definition, ...change } });
    },
  };
}
