import { isJsonObject, type Json, type JsonObject, json, jsonObject } from "@onceward/contracts";
import { portableToolNames } from "@onceward/schemas";
import { z } from "zod";
import { badInput, type Dataset, type Row } from "./dataset.ts";

// The Berkeley Function Calling Leaderboard's files: one question a line, with its answer in a second file.

const question = z.object({
  id: z.string(),
  question: z.tuple([z.array(z.object({ role: z.string(), content: z.string() })).min(1)]),
  function: z.array(z.object({ name: z.string(), description: z.string().optional(), parameters: jsonObject })),
});

const answer = z.object({
  id: z.string(),
  ground_truth: z.array(z.record(z.string(), z.record(z.string(), z.array(json)))),
});

const jsonTypes = new Map([
  ["dict", "object"],
  ["float", "number"],
  ["tuple", "array"],
  ["any", undefined],
]);

export type SourceFile = { name: string; text: string };

function readLines<Line>({ name, text }: SourceFile, schema: z.ZodType<Line>): Line[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      return [schema.parse(JSON.parse(line))];
    } catch (error) {
      throw badInput(
        `${name}:${index + 1}: ${error instanceof z.ZodError ? z.prettifyError(error) : "Not valid JSON"}`,
      );
    }
  });
}

/** A question of an irrelevance set has no answer, because no tool fits it. Any other must have one. */
export function readBfcl(questions: SourceFile, answers?: SourceFile): Dataset {
  const truths = new Map((answers ? readLines(answers, answer) : []).map(({ id, ground_truth }) => [id, ground_truth]));
  const rows = readLines(questions, question).map(({ id, question: [messages], function: functions }): Row => {
    const noTools = id.includes("irrelevance");
    const truth = noTools ? [] : truths.get(id);
    if (!truth) throw badInput(`${questions.name}: the question ${id} has no answer. Name its file with --answers.`);
    const names = portableToolNames(functions.map(({ name }) => name));
    const portable = (name: string) => names.get(name) ?? name;
    return {
      id,
      category: id.replace(/_[\d-]+$/, ""),
      user: [messages.map(({ content }) => content).join("\n\n")],
      tools: functions.map(({ name, description, parameters }) => ({
        name: portable(name),
        description,
        schema: toJsonSchema(parameters),
      })),
      expect: truth.flatMap((call) =>
        Object.entries(call).map(([name, args]) => ({ tool: portable(name), arguments: toMatchers(args) })),
      ),
      noTools,
      results: {},
      allow: [],
      forbid: [],
      unconfirmed: false,
    };
  });
  if (rows.length === 0) throw badInput(`${questions.name} has no rows`);
  return { name: questions.name, labels: "the Berkeley Function Calling Leaderboard's own", rows };
}

/** Its schemas use Python's names for types. */
function toJsonSchema({ type, properties, items, optional: _, ...rest }: JsonObject): JsonObject {
  const jsonType = typeof type === "string" && jsonTypes.has(type) ? jsonTypes.get(type) : type;
  const convert = (schema: Json) => (isJsonObject(schema) ? toJsonSchema(schema) : schema);
  return {
    ...rest,
    ...(jsonType !== undefined && { type: jsonType }),
    ...(jsonType === "array" && { items: convert(items ?? {}) }),
    ...(isJsonObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, convert(schema)])),
    }),
  };
}

/** Each argument lists its acceptable values, at every depth. An empty string among them makes it optional. */
function toMatchers(alternatives: JsonObject): JsonObject {
  const convert = (value: Json): Json =>
    isJsonObject(value) ? toMatchers(value) : Array.isArray(value) ? value.map(convert) : value;
  return Object.fromEntries(
    Object.entries(alternatives).map(([name, given]) => {
      const values = Array.isArray(given) ? given : [given];
      return [name, { oneOf: values.map(convert), optional: values.includes("") }];
    }),
  );
}
