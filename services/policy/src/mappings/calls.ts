import type {
  Definition,
  Issue,
  Mapping,
  MappingVersion,
  Proof,
  RemoteCall,
  Template,
  WriteStep,
} from "@onceward/contracts";
import { fill, references } from "@onceward/expressions";

export type Path = Issue["path"];

/** One of the places where a mapping reaches a provider. `path` leads to it within the mapping. */
export type Call = {
  role: "read" | "write" | "compensation" | "lookup" | "read_back";
  path: Path;
  connection: string;
  call: RemoteCall;
  bind?: Mapping["bind"];
};

/** A request that changes something, with what tells its outcome. */
export type Write = Call & {
  proof: Proof & Pick<WriteStep, "effect">;
  proofPath: Path;
  earlierSteps: { name: string; keep?: string[] }[];
};

export function writesOf(mapping: Mapping): Write[] {
  const { write, bind } = mapping;
  if (!write) return [];
  const at = (role: Call["role"], path: Path, call: RemoteCall & Proof, earlierSteps: Write["earlierSteps"]): Write => {
    const connection = call.connection ?? mapping.connection;
    return { role, path, connection, call, proof: call, proofPath: path, earlierSteps };
  };
  const { steps, compensate } = write;
  if (steps) {
    return steps.flatMap((step, index) => [
      at("write", ["write", "steps", index], step, steps.slice(0, index)),
      ...(step.compensate ? [at("compensation", ["write", "steps", index, "compensate"], step.compensate, steps)] : []),
    ]);
  }
  return [
    { ...at("write", [], mapping, []), bind, proof: write, proofPath: ["write"] },
    ...(compensate ? [at("compensation", ["write", "compensate"], compensate, [])] : []),
  ];
}

export function callsOf(mapping: Mapping): Call[] {
  const reading = (role: Call["role"], path: Path, call: RemoteCall): Call => {
    return { role, path, call, connection: call.connection ?? mapping.connection };
  };
  const writes = writesOf(mapping);
  return [
    ...(mapping.write ? writes : [{ ...reading("read", [], mapping), bind: mapping.bind }]),
    ...Object.entries(mapping.lookups ?? {}).map(([name, lookup]) => reading("lookup", ["lookups", name], lookup)),
    ...writes.flatMap(({ proof: { readBack }, proofPath }) =>
      readBack ? [reading("read_back", [...proofPath, "readBack"], readBack)] : [],
    ),
  ];
}

/** The calls that do what the tool is for. */
export const mainCallsOf = (mapping: Mapping) =>
  callsOf(mapping).filter(({ role }) => role === "read" || role === "write");

const remotesOf = (mapping: Mapping) =>
  JSON.stringify(mainCallsOf(mapping).map(({ connection, call }) => [connection, call.remote ?? call.request?.path]));

/** Whether one mapping could be the other under a new name. */
export const reachTheSame = (one: Mapping, other: Mapping) => remotesOf(one) === remotesOf(other);

export const connectionsOf = (mapping: Mapping) => [
  ...new Set([mapping.connection, ...callsOf(mapping).map(({ connection }) => connection)]),
];

/** Whether the model's arguments go to the remote tool as they are, rather than through templates. */
export const passesThrough = (mapping: Mapping) => !mapping.arguments && !mapping.request && !mapping.write?.steps;

export type Pins = MappingVersion["pinned"];

export function pinnedDefinition(pins: Pins, connection: string, remote: string | undefined): Definition | undefined {
  const ofConnection = Object.hasOwn(pins, connection) ? pins[connection] : undefined;
  return ofConnection && remote !== undefined && Object.hasOwn(ofConnection, remote) ? ofConnection[remote] : undefined;
}

/** What a call reaches, whatever the mapping calls it: the method and path, or else the remote tool's name. */
export function targetOf({ call, connection }: Call, pins: Pins): string {
  const http = call.request ?? pinnedDefinition(pins, connection, call.remote)?.http;
  return http ? `${http.method.toUpperCase()} ${http.path.replace(/\{[^}]*\}/g, "{}")}` : (call.remote ?? "");
}

type Expression = { path: Path; source: string };

type Templated = Pick<Call, "path" | "call" | "bind">;

/** The expressions that build a call's request. */
export const expressionsOf = (call: Templated): Expression[] =>
  leavesOf(call).flatMap(({ path, leaf }) => (typeof leaf === "string" ? [{ path, source: leaf }] : []));

/** The parts of a call's request that are the same every time. */
export const constantsIn = (call: Templated) =>
  leavesOf(call).flatMap(({ path, leaf }) => {
    const filled = fill(leaf, {});
    return filled.ok ? [{ path, value: filled.value }] : [];
  });

function leavesOf({ path, call, bind }: Templated): { path: Path; leaf: Template }[] {
  const { method: _method, path: _path, ...request } = call.request ?? {};
  function walk(part: Template | undefined, at: Path): { path: Path; leaf: Template }[] {
    if (part === undefined) return [];
    if (typeof part !== "object" || part === null) return [{ path: at, leaf: part }];
    return Object.entries(part).flatMap(([key, inner]) => walk(inner, [...at, key]));
  }
  return walk({ arguments: call.arguments, request, bind } as Template, path);
}

/** Whether an expression reads one of these variables or paths, or anything inside one. */
export const mentions = (source: string, ...wanted: string[]) =>
  references(source).some((found) => wanted.some((path) => found === path || found.startsWith(`${path}.`)));

export const callMentions = (call: Templated, ...wanted: string[]) =>
  expressionsOf(call).some(({ source }) => mentions(source, ...wanted));

/** The arguments that the server sets on a call. */
export function boundPaths({ bind = {}, proof }: Call & { proof?: Proof }): string[] {
  const key = proof?.idempotencyKey;
  return [...new Set([...Object.keys(bind), ...(key && "argument" in key ? [key.argument] : [])])];
}
