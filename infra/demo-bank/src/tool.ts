import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { privateMarker, type Records } from "./records.ts";

export type Arguments = Record<string, unknown>;

export type BankTool = { definition: Tool; run(args: Arguments, records: Records): Record<string, unknown> };

/** The bank declines, having changed nothing. Like many real servers, it says more than it should. */
export class Refusal extends Error {
  constructor(reason: string) {
    super(`${reason} (${privateMarker} trace core-banking-7)`);
  }
}

export function found<Item>(item: Item | undefined, what: string): Item {
  if (item === undefined) throw new Refusal(`No such ${what}`);
  return item;
}

type Spec<Shape extends z.ZodRawShape> = {
  name: string;
  description: string;
  input: Shape;
  run(args: z.output<z.ZodObject<Shape>>, records: Records): Record<string, unknown>;
};

function tool<Shape extends z.ZodRawShape>(
  { name, description, input, run }: Spec<Shape>,
  readOnly: boolean,
): BankTool {
  const schema = z.object(input);
  const inputSchema = z.toJSONSchema(schema, { io: "input" }) as Tool["inputSchema"];
  return {
    definition: { name, description, inputSchema, annotations: { readOnlyHint: readOnly } },
    run(args, records) {
      const parsed = schema.safeParse(args);
      if (!parsed.success) throw new Refusal(`Invalid arguments: ${z.prettifyError(parsed.error)}`);
      return run(parsed.data, records);
    },
  };
}

export const readTool = <Shape extends z.ZodRawShape>(spec: Spec<Shape>) => tool(spec, true);

const idempotency_key = z.string().optional().describe("Honoured only where the bank has agreed to deduplicate");

export const writeTool = <Shape extends z.ZodRawShape>(spec: Spec<Shape>) =>
  tool({ ...spec, input: { ...spec.input, idempotency_key } } as Spec<Shape>, false);
