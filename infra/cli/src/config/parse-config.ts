import { type Config, config, type Issue, isJsonObject } from "@onceward/contracts";
import { suggest } from "@onceward/policy/suggest";
import { z } from "zod";

/** `config` holds what is well formed, so that Onceward can still report on that in the same run. */
type ParsedConfig = { config?: Config; issues: Issue[] };

export function parseConfig(data: unknown): ParsedConfig {
  if (!isJsonObject(data)) return { issues: [{ path: [], message: "Expected `org`, `connections` and `tools`" }] };
  // `x-` keys are a place for anchors. A heading with nothing under it reads as null.
  const entries = Object.entries(data).filter(([key, value]) => !/^(x-|\$schema$)/.test(key) && value !== null);
  const given = Object.fromEntries(entries);
  const parsed = config.safeParse(given, { error: explain });
  if (parsed.success) return { config: parsed.data, issues: [] };

  const issues = parsed.error.issues.flatMap(toIssues);
  const faulty = new Set(issues.map(({ path: [section, name] }) => (section === "tools" ? name : undefined)));
  const tools = isJsonObject(given.tools) ? Object.entries(given.tools).filter(([name]) => !faulty.has(name)) : [];
  return { config: config.safeParse({ ...given, tools: Object.fromEntries(tools) }).data, issues };
}

/** For unknown keys the message is one line for each, which `toIssues` takes apart. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return issue.keys.map((key) => `There is no such setting${suggest(key, known)}`).join("\n");
  }
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  if (issue.input === undefined) return "This is required";
  if (issue.input === null) return "This has no value. Give it one, or leave it out";
  if (issue.code === "invalid_value") return `Expected one of: ${issue.values.join(", ")}`;
  if (issue.code === "invalid_type" && issue.expected === "boolean") return "Expected true or false";
  if (issue.code === "invalid_type" && issue.expected === "string" && typeof issue.input !== "object") {
    return "Expected text: put it in quotes";
  }
  return undefined;
}

function toIssues(issue: z.core.$ZodIssue): Issue[] {
  const path = issue.path as Issue["path"];
  if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message }];
  return issue.message.split("\n").map((message, index) => ({ path: [...path, issue.keys[index] ?? ""], message }));
}
