import type { Issue, Output } from "@onceward/contracts";
import { parsePath, type Segment } from "./path.ts";

/** The allowlist as a tree. A field with neither `members` nor `each` is a leaf. */
export type Field = {
  path: string;
  shown: boolean;
  required: boolean;
  members?: Map<string, Field>;
  each?: { kind: "list" | "map"; field: Field };
  /** The name that the model sees, where it is not the provider's. */
  name?: string;
  computed?: string;
  unit?: string;
  isSourceId?: true;
};

export type Plan = { root: Field; issues: Issue[] };

type Allowlist = Pick<Output, "fields" | "required" | "rename" | "computed" | "units" | "sourceIds">;

const plans = new WeakMap<Allowlist, Plan>();

/** Mapping versions never change and are cached, so each is planned once. */
export function planOf(output: Allowlist): Plan {
  const plan = plans.get(output) ?? buildPlan(output);
  plans.set(output, plan);
  return plan;
}

function buildPlan({ fields, required = [], rename = {}, computed = {}, units = {}, sourceIds = [] }: Allowlist): Plan {
  const root: Field = { path: "", shown: true, required: false };
  const issues: Issue[] = [];

  function add(section: string, path: string, flags: Partial<Field>, leaf: Partial<Field> = {}): void {
    let field: Field | undefined = root;
    for (const segment of parsePath(path)) {
      field = childOf(field, segment) ?? grow(field, segment);
      if (!field) return void issues.push({ path: [section], message: `${path} disagrees with another path` });
      Object.assign(field, flags);
    }
    Object.assign(field, leaf);
  }

  function annotate(section: string, path: string, segments: Segment[], note: Partial<Field>): void {
    const field = segments.reduce<Field | undefined>((parent, segment) => parent && childOf(parent, segment), root);
    if (field?.shown && field !== root && !(note.unit && !isLeaf(field))) Object.assign(field, note);
    else issues.push({ path: [section, path], message: `${path} is not one of the fields` });
  }

  for (const path of fields) add("fields", path, { shown: true });
  for (const path of sourceIds) add("sourceIds", path, { shown: true, required: true }, sourceId);
  for (const [path, source] of Object.entries(computed)) add("computed", path, { shown: true }, { computed: source });
  for (const path of required) add("required", path, { required: true });
  for (const [path, unit] of Object.entries(units)) annotate("units", path, parsePath(path), { unit });
  for (const [path, name] of Object.entries(rename)) annotate("rename", path, upToLastName(path), { name });
  return { root, issues: [...issues, ...clashes(root)] };
}

const sourceId = { name: "sourceId", isSourceId: true } as const;

export const isLeaf = (field: Field) => !field.members && !field.each;

function childOf(parent: Field, segment: Segment): Field | undefined {
  if (segment.kind === "member") return parent.members?.get(segment.name);
  return parent.each?.kind === segment.kind ? parent.each.field : undefined;
}

/** A field is an object, a list or a keyed map, and never two of them. */
function grow(parent: Field, segment: Segment): Field | undefined {
  if (parent.each || parent.computed || (parent.members && segment.kind !== "member")) return undefined;
  const step = segment.kind === "member" ? `.${segment.name}` : { list: "[]", map: ".*" }[segment.kind];
  const field = { path: (parent.path + step).replace(/^\./, ""), shown: false, required: false };
  if (segment.kind === "member") parent.members = (parent.members ?? new Map()).set(segment.name, field);
  else parent.each = { kind: segment.kind, field };
  return field;
}

/** Renaming `tags[]` renames `tags`. */
function upToLastName(path: string): Segment[] {
  const segments = parsePath(path);
  return segments.slice(0, segments.findLastIndex(({ kind }) => kind === "member") + 1);
}

function clashes(field: Field): Issue[] {
  if (field.computed && !isLeaf(field)) return [{ path: ["computed"], message: `${field.path} has fields inside it` }];
  if (field.each) return clashes(field.each.field);
  const names = new Set<string>();
  return [...(field.members ?? [])].flatMap(([key, member]) => {
    if (!member.shown) return [];
    const name = member.name ?? key;
    if (names.has(name)) return [{ path: ["rename"], message: `${member.path} and another field are both ${name}` }];
    names.add(name);
    return clashes(member);
  });
}

/** Whether an answer can ever carry a cursor, so that the tool needs an argument for one. */
export function canPage(output: Output): boolean {
  const hasList = (field: Field): boolean =>
    field.shown && (!!field.each || [...(field.members?.values() ?? [])].some(hasList));
  return output.paging !== undefined || hasList(planOf(output).root);
}
