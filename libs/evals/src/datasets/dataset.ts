import { callContext, callState, type JsonObject, json, nextStep, Problem, text } from "@onceward/contracts";
import { LineCounter, parseDocument } from "yaml";
import { z } from "zod";

const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1));

const expectedCall = z.strictObject({
  tool: z.string(),
  /** Each is a value, or `{ oneOf, optional }`. Arguments that are not named here may be anything. */
  arguments: z.record(z.string(), json).default({}),
});
export type ExpectedCall = z.infer<typeof expectedCall>;

const scriptedResult = z.looseObject({ state: callState, next: nextStep.optional() });

/** What each tool answers, by its name. A list is played in order, and its last entry repeats. */
const results = z.record(z.string(), oneOrMore(scriptedResult)).default({});

const row = z.strictObject({
  id: text(200),
  user: oneOrMore(z.string().min(1)),
  context: callContext.optional(),
  results,
  expect: oneOrMore(expectedCall).default([]),
  forbid: z.array(z.string()).default([]),
  noTools: z.boolean().default(false),
  unconfirmed: z.boolean().default(false),
});

const file = z.strictObject({
  name: z.string(),
  labels: z.string().describe("Who or what labelled the rows"),
  context: callContext.default({}),
  results,
  allow: z.array(z.string()).default([]),
  categories: z.record(z.string(), z.array(row).min(1)),
});

export type Row = z.infer<typeof row> & {
  category: string;
  /** Writes that are never held against the model, such as handing over to a person. */
  allow: string[];
  /** A row that brings its own tools tests selection alone: one reply, and no policy. */
  tools?: { name: string; description?: string; schema: JsonObject }[];
};

export type Dataset = { name: string; labels: string; rows: Row[] };

export const badInput = (detail: string) => new Problem(400, "invalid_input", detail);

/** Reads a golden dataset from YAML or JSON. Each error names its line. */
export function readDataset(source: string, fileName: string): Dataset {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false });
  const at = (offset = 0) => `${fileName}:${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw badInput(`${at(syntax.pos[0])}: ${syntax.message}`);

  function locate(path: PropertyKey[]): string {
    const node = document.getIn(path, true) as { range?: number[] } | undefined;
    return node?.range || path.length === 0 ? at(node?.range?.[0]) : locate(path.slice(0, -1));
  }
  const parsed = file.safeParse(document.toJS({ maxAliasCount: 10_000 }));
  if (!parsed.success) {
    const causes = parsed.error.issues
      .slice(0, 20)
      .map(({ path, message }) => `${locate(path)}: ${path.join(".")}: ${message}`);
    throw badInput(causes.join("\n"));
  }

  const { name, labels, context, results, allow, categories } = parsed.data;
  const ids = new Set<string>();
  const rows = Object.entries(categories).flatMap(([category, rows]) =>
    rows.map((row, index): Row => {
      if (ids.has(row.id)) throw badInput(`${locate(["categories", category, index])}: the id ${row.id} is used twice`);
      ids.add(row.id);
      return { ...row, category, allow, context: row.context ?? context, results: { ...results, ...row.results } };
    }),
  );
  if (rows.length === 0) throw badInput(`${fileName} has no rows`);
  return { name, labels, rows };
}
