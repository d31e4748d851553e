// What each model API is known to refuse. On purpose, this shares no code with the exporter.
import { Ajv2020 } from "ajv/dist/2020.js";

const metaSchema = new Ajv2020();

const unwrap = {
  mcp: (tool) => ({ ...tool, schema: tool.inputSchema }),
  openai: (tool) => ({ ...tool.function, schema: tool.function.parameters }),
  "openai-responses": (tool) => ({ ...tool, schema: tool.parameters }),
  anthropic: (tool) => ({ ...tool, schema: tool.input_schema }),
  gemini: (tool) => ({ ...tool, schema: tool.parameters }),
  bedrock: ({ toolSpec }) => ({ ...toolSpec, schema: toolSpec.inputSchema.json }),
};

export const everyMode = Object.keys(unwrap).flatMap((format) =>
  (format === "mcp" || format === "gemini" ? [false] : [false, true]).map((strict) => ({ format, strict })),
);

export const schemaOf = (format, tool) => unwrap[format](tool).schema;

/** Every rule that a request with these tools would break. */
export function violations(format: string, exported): string[] {
  const found = [];
  const tools = exported.map(unwrap[format]);
  const isOpenAi = format.startsWith("openai");
  if (tools.length > (isOpenAi ? 128 : format === "gemini" ? 512 : Infinity)) found.push("too many tools");
  if (new Set(tools.map(({ name }) => name)).size < tools.length) found.push("a name is used twice");

  for (const { name, description, schema, strict } of tools) {
    const forbid = (broken, rule) => broken && found.push(`${name}: ${rule}`);
    forbid(!/^[a-zA-Z][a-zA-Z0-9_]{0,63}$/.test(name), "name");
    forbid(!description || description.length > 1024 || !description.isWellFormed(), "description");
    forbid(isOpenAi && typeof strict !== "boolean", "strict is not stated");
    if (format === "gemini" && schema === undefined) continue;
    forbid(schema.type !== "object", "the root is no object");
    forbid(
      ["oneOf", "anyOf", "allOf", "enum", "const", "not"].some((key) => key in schema),
      "a union at the root",
    );
    forbid(format !== "gemini" && !metaSchema.validateSchema(schema), "not JSON Schema 2020-12");
    const nodes = nodesOf(schema);
    for (const { node } of nodes) checkEverywhere(node, forbid);
    if (format === "gemini") for (const { node } of nodes) checkGemini(node, forbid);
    if (strict) (isOpenAi ? checkOpenAiStrict : checkAnthropicStrict)(nodes, forbid);
  }

  const strictTools = isOpenAi ? [] : tools.filter(({ strict }) => strict);
  const nodes = strictTools.flatMap(({ schema }) => nodesOf(schema)).map(({ node }) => node);
  const optionals = nodes.flatMap((node) => keysOf(node).filter((key) => !node.required?.includes(key)));
  if (strictTools.length > 20) found.push("more than 20 strict tools");
  if (optionals.length > 24) found.push("more than 24 optional parameters");
  if (nodes.filter((node) => node.anyOf || Array.isArray(node.type)).length > 16) found.push("more than 16 unions");
  return found;
}

const keysOf = (node) => Object.keys(node.properties ?? {});
const is = (node, type) => [node.type].flat().includes(type);

function nodesOf(node, depth = 1) {
  const inside = [...Object.values(node.properties ?? {}), node.items, node.additionalProperties];
  return [
    { node, depth },
    ...(node.anyOf ?? []).flatMap((branch) => nodesOf(branch, depth)),
    ...inside.filter((inner) => typeof inner === "object").flatMap((inner) => nodesOf(inner, depth + 1)),
  ];
}

function checkEverywhere(node, forbid) {
  forbid("$ref" in node, "$ref");
  forbid(is(node, "array") && !node.items, "an array without items");
  forbid(
    keysOf(node).some((key) => !/^[a-zA-Z_][a-zA-Z0-9_]{0,63}$/.test(key)),
    "a property name",
  );
  forbid(
    node.required?.some((key) => !keysOf(node).includes(key)),
    "required names no property",
  );
  forbid(node.enum?.length === 0, "an empty enum");
}

const geminiKeywords =
  "type format description nullable enum items properties required anyOf default pattern minimum maximum minItems maxItems minLength maxLength";

function checkGemini(node, forbid) {
  for (const key of Object.keys(node)) forbid(!geminiKeywords.split(" ").includes(key), key);
  forbid(!node.anyOf && (typeof node.type !== "string" || node.type === "null"), "not exactly one type");
  forbid(
    node.enum && (node.type !== "string" || node.enum.some((value) => !value || typeof value !== "string")),
    "enum",
  );
  forbid(node.type === "object" && keysOf(node).length === 0, "an object without properties");
}

function checkStrict(node, forbid) {
  forbid(!node.type && !node.anyOf, "no type");
  forbid(is(node, "object") && node.additionalProperties !== false, "an open object");
  forbid(/\(\?<?[=!]|\\[1-9bB]/.test(node.pattern ?? ""), "pattern");
  forbid(node.format && !/^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/.test(node.format), "format");
}

function checkOpenAiStrict(nodes, forbid) {
  for (const { node, depth } of nodes) {
    checkStrict(node, forbid);
    forbid(depth > 10, "deeper than 10");
    forbid(
      keysOf(node).some((key) => !node.required?.includes(key)),
      "an optional property",
    );
    for (const key of "allOf oneOf not if dependentRequired dependentSchemas uniqueItems default".split(" "))
      forbid(key in node, key);
    forbid(node.enum?.length > 250 && node.enum.join("").length > 15_000, "one enum is too long");
  }
  const names = nodes.flatMap(({ node }) => keysOf(node));
  const values = nodes.flatMap(({ node }) => node.enum ?? []);
  forbid(names.length > 5000, "too many properties");
  forbid(values.length > 1000, "too many enum values");
  forbid([...names, ...values].join("").length > 120_000, "too many characters");
}

function checkAnthropicStrict(nodes, forbid) {
  for (const { node } of nodes) {
    checkStrict(node, forbid);
    for (const key of Object.keys(node)) forbid(/m(in|ax)imum|multipleOf|Length|maxItems|uniqueItems/i.test(key), key);
    forbid(node.minItems > 1, "minItems");
  }
}
