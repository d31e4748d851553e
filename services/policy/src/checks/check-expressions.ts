import { isJsonObject, type JsonObject, type Mapping } from "@onceward/contracts";
import { checkExpression, references } from "@onceward/expressions";
import { checkOutput } from "@onceward/shaping";
import { identityExpression } from "../decisions/identity-rule.ts";
import { type Call, expressionsOf, type Path, type Write, writesOf } from "../mappings/calls.ts";
import { below, error, type Findings } from "./finding.ts";
import { suggest } from "./suggest.ts";

/** The names that may follow a variable. Nothing is known about what lies below an `open` one. */
type Shape = "open" | Variables;
type Variables = { [name: string]: Shape };

const withKeys = (keys: string[]): Variables => Object.fromEntries(keys.map((key) => [key, "open"]));

function keptBy(fields: string[] = []): Shape {
  const heads = fields.map((field) => /^\w+(?=$|[.[])/.exec(field)?.[0]);
  return heads.every((head) => head !== undefined) ? withKeys(heads) : "open";
}

const answered: Variables = { result: "open", error: withKeys(["text"]), http: "open" };

const advice: Record<string, string> = {
  args: "the model's arguments",
  lookups: "the lookups that have run by then, and their `fields`",
  steps: "the earlier steps, and what they `keep`",
  reply: "what `keep` lists",
};

/** Checks every expression of a mapping against the variables of its place. */
export function* checkExpressions(mapping: Mapping, inputSchema: JsonObject | undefined): Findings {
  const properties = inputSchema?.properties;
  const args: Shape = isJsonObject(properties) ? withKeys(Object.keys(properties)) : "open";
  // An anonymous tool has to work before anyone is identified.
  const conversation = withKeys(["id"]);
  const owner: Variables =
    mapping.access === "anonymous"
      ? { conversation }
      : { subject: withKeys(["id", "verified", "roles", "attributes"]) };
  const lookups: Variables = {};
  const stable: Variables = { args, ...owner, conversation, lookups };
  const deciding: Variables = { ...stable, now: "open" };

  for (const [name, lookup] of Object.entries(mapping.lookups ?? {})) {
    yield* checkRequest({ path: ["lookups", name], call: lookup }, deciding);
    lookups[name] = keptBy(lookup.fields);
  }
  yield* check(["owns"], mapping.owns, deciding);
  for (const [index, { deny }] of (mapping.rules ?? []).entries())
    yield* check(["rules", index, "deny"], deny, deciding);
  yield* below(
    ["output"],
    checkOutput(mapping.output, [...Object.keys(deciding), ...(mapping.write ? ["operation", "steps"] : [])]),
  );
  const { write } = mapping;
  if (!write) return yield* checkRequest({ path: [], call: mapping, bind: mapping.bind }, deciding);

  for (const [index, entry] of write.identity.entries()) {
    yield* check(["write", "identity", index], identityExpression(entry), { args, ...owner });
  }
  yield* check(["write", "resource"], write.resource, stable);
  for (const [index, { amount }] of (write.caps ?? []).entries()) {
    yield* check(["write", "caps", index, "amount"], amount, deciding);
  }
  for (const each of writesOf(mapping)) yield* checkWrite(each, deciding, write.steps !== undefined);
}

function* checkWrite(write: Write, deciding: Variables, hasSteps: boolean): Findings {
  const { proof, proofPath, role, earlierSteps } = write;
  const compensating = role === "compensation";
  const steps = Object.fromEntries(earlierSteps.map(({ name, keep }) => [name, keptBy(keep)]));
  const sending: Variables = {
    ...deciding,
    operation: withKeys(["id", "createdAt", ...(compensating ? ["compensates"] : [])]),
    step: withKeys(["key"]),
    ...((hasSteps || compensating) && { steps: hasSteps ? steps : "open" }),
  };
  const replied = { ...sending, ...answered };
  const later = { ...sending, reply: keptBy(proof.keep) };
  const { success, pending, reference, failure = [], items, events, readBack } = proof;

  yield* checkRequest(write, sending);
  yield* checkEach(proofPath, { success, pending, reference }, replied);
  for (const [index, { when }] of failure.entries())
    yield* check([...proofPath, "failure", index, "when"], when, replied);
  const { each, ...perItem } = items ?? {};
  yield* check([...proofPath, "items", "each"], each, replied);
  yield* checkEach([...proofPath, "items"], perItem, { ...replied, item: "open" });
  yield* checkEach([...proofPath, "events"], events ?? {}, { ...later, event: "open" });
  if (!readBack) return;
  const { applied, failed, absent, complete, data } = readBack;
  const path = [...proofPath, "readBack"];
  yield* checkRequest({ path, call: readBack }, later);
  yield* checkEach(
    path,
    { applied, failed, pending: readBack.pending, absent, complete, data },
    { ...later, ...answered },
  );
}

function* checkRequest(call: Pick<Call, "path" | "call" | "bind">, variables: Variables): Findings {
  for (const { path, source } of expressionsOf(call)) yield* check(path, source, variables);
}

export function* checkEach(path: Path, sources: Record<string, string | undefined>, variables: Variables): Findings {
  for (const [key, source] of Object.entries(sources)) yield* check([...path, key], source, variables);
}

function* check(path: Path, source: string | undefined, variables: Variables): Findings {
  if (source === undefined) return;
  const fault = checkExpression(source, Object.keys(variables));
  if (fault) return yield error(path, fault);
  for (const reference of references(source)) {
    const unknown = checkReference(reference.split("."), variables);
    if (unknown) yield error(path, unknown);
  }
}

function checkReference(names: string[], variables: Variables): string | undefined {
  let shape: Shape = variables;
  for (const [depth, name] of names.entries()) {
    if (shape === "open") return undefined;
    const inner: Shape | undefined = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (!inner) {
      const holds = advice[names[0] as string];
      const reason = holds ? `: ${names[0]} holds ${holds}` : "";
      return `There is no ${names.slice(0, depth + 1).join(".")}${reason}${suggest(name, Object.keys(shape))}`;
    }
    shape = inner;
  }
  return undefined;
}
