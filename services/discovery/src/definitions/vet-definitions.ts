import {
  type Definition,
  definition as definitionSchema,
  isJsonObject,
  type Json,
  limits,
  Problem,
  text,
} from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";
import { checkSchema } from "@onceward/schemas";
import { mapInSlices } from "../map-in-slices.ts";
import { sizeWithin } from "./json-size.ts";

export type SetAside = { name: string; reason: string };

/** A server's tools, sorted into those that can be mapped and those that cannot. */
export type Vetted = { definitions: Definition[]; setAside: SetAside[] };

const MB = 1024 * 1024;
const definitionLimits = { maxBytes: 1 * MB, maxDepth: 64 };
export const listingLimits = { maxBytes: 64 * MB, maxDepth: 128 };

const remoteName = text(256);
// Only Onceward's own import says where arguments go; an MCP server must not turn its tool into an HTTP request.
const mcpTool = definitionSchema.omit({ http: true });

export function refuseTooMany(tools: number): void {
  if (tools <= limits.toolsPerServer) return;
  throw new Problem(422, "too_many_tools", `${tools} tools are more than the ${limits.toolsPerServer} allowed.`);
}

export async function vetMcpTools(tools: Json[]): Promise<Vetted> {
  refuseTooMany(tools.length);
  return vetDefinitions(tools.map(readMcpTool));
}

function readMcpTool(tool: Json, at: number): Definition | SetAside {
  if (!isJsonObject(tool)) return { name: `(tool ${at + 1})`, reason: "It is not an object" };
  // Several SDKs write null for a field that they mean to leave out.
  const parsed = mcpTool.safeParse(Object.fromEntries(Object.entries(tool).filter(([, value]) => value !== null)));
  if (parsed.success) return parsed.data;
  return {
    name: typeof tool.name === "string" ? tool.name : `(tool ${at + 1})`,
    reason: parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "),
  };
}

/** One bad definition is set aside alone. */
export async function vetDefinitions(candidates: (Definition | SetAside)[]): Promise<Vetted> {
  const reasons = await mapInSlices(candidates, (each) => ("reason" in each ? each.reason : faultIn(each)));
  const byName = new Map<string, Definition | SetAside>();
  for (const [at, candidate] of candidates.entries()) {
    const [{ name }, reason] = [candidate, reasons[at]];
    const verdict = reason === undefined ? candidate : { name: name.slice(0, 256), reason };
    const earlier = byName.get(name);
    // Nobody can tell which of the two the server would run.
    const isAmbiguous = earlier && canonicalJson(earlier) !== canonicalJson(verdict);
    byName.set(name, isAmbiguous ? { name: verdict.name, reason: "Two different tools have this name" } : verdict);
  }
  const verdicts = [...byName.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
  return {
    definitions: verdicts.filter((verdict): verdict is Definition => !("reason" in verdict)),
    setAside: verdicts.filter((verdict) => "reason" in verdict),
  };
}

function faultIn(definition: Definition): string | undefined {
  if (!remoteName.safeParse(definition.name).success) return "Its name is not 1 to 256 characters of valid text";
  if (!sizeWithin(definition, definitionLimits)) return "It is larger than 1 MB, or nested deeper than 64 levels";
  return checkSchema(definition.inputSchema);
}
