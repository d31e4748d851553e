import type { Issue, Json, Narrowing } from "@onceward/contracts";
import { compilePattern } from "@onceward/expressions";
import { checkValue } from "./check-value.ts";
import { formats } from "./formats.ts";
import { portableProperty } from "./names.ts";
import { outlineOf } from "./outline.ts";
import { admits, anything, type JsonType, type Rule } from "./rule.ts";
import { isWithheld, mapValues, type Overlay, type Shaping, shapeOf } from "./shape.ts";

type Located = { rule: Rule; overlay: Overlay; name?: string; isRequired?: boolean };

/** Lays the administrator's narrowings and binds over the remote's schema, and says which of them do not fit it. */
export function buildOverlay(root: Rule, narrow: Record<string, Narrowing>, bound: string[], shaping: Shaping) {
  const overlay: Overlay = { isRoot: true, rule: { types: ["object"] } };
  const entries = [
    ...bound.map((path) => ({ at: ["bind", path], path, said: { isBound: true } as Overlay })),
    ...Object.entries(narrow).map(([path, narrowing]) => ({
      at: ["narrow", path],
      path,
      said: { narrowing } as Overlay,
    })),
  ].map((entry) => ({ ...entry, trail: locate([{ rule: root, overlay }], entry.path, shaping) }));
  for (const { trail, said } of entries) if (trail) apply(trail, said);
  const issues = entries.flatMap(({ at, trail, said }): Issue[] => {
    const message = trail ? checkEntry(trail, said.narrowing, shaping) : noSuchArgument(root, shaping);
    return message ? [{ path: at, message }] : [];
  });
  return { overlay, issues };
}

/** Follows a path such as `items[].owner`. A declared name may itself hold dots or brackets, and the longest wins. */
function locate(trail: Located[], rest: string, shaping: Shaping): Located[] | undefined {
  const here = trail.at(-1);
  if (!here || rest === "" || trail.length > 32) return trail.length > 1 && rest === "" ? trail : undefined;
  const outline = outlineOf(here.rule, shaping.outlines, shaping.effort);
  const isList = rest.startsWith("[]");
  if (!admits(outline.constraints.types, isList ? "array" : "object")) return undefined;
  // A bind must find the container that it is set in, not a text or a null that the remote would also take.
  here.overlay.rule ??= { types: [isList ? "array" : "object"] };
  if (isList) {
    here.overlay.items ??= {};
    return locate([...trail, { rule: outline.items ?? anything, overlay: here.overlay.items }], rest.slice(2), shaping);
  }
  const path = trail.length > 1 ? rest.replace(/^\./, "") : rest;
  const names = [...path.matchAll(/\.|\[\]|$/g)].map(({ index }) => path.slice(0, index));
  const name =
    names.findLast((candidate) => outline.properties.has(candidate) || outline.required.has(candidate)) ??
    names[0] ??
    "";
  const rule = outline.properties.get(name) ?? (outline.required.has(name) ? anything : mapValues(outline, shaping));
  if (!rule || name === "") return undefined;
  const overlay = here.overlay.members?.get(name) ?? {};
  here.overlay.members = (here.overlay.members ?? new Map()).set(name, overlay);
  return locate(
    [...trail, { rule, overlay, name, isRequired: outline.required.has(name) }],
    path.slice(name.length),
    shaping,
  );
}

function apply(trail: Located[], said: Overlay): void {
  const overlay = Object.assign(trail.at(-1)?.overlay ?? {}, said);
  if (said.narrowing) overlay.rule = constraintsOf(said.narrowing, overlay.rule?.types);
  if (!said.isBound && said.narrowing?.fixed === undefined) return;
  for (const { overlay: enclosing, name } of trail.toReversed()) {
    enclosing.isSetByServer = true;
    if (name === undefined) return;
  }
}

/** A bound also fixes the type, or the model could pass "1000000" where the remote takes a number or a string. */
function constraintsOf(narrowing: Narrowing, containerTypes: JsonType[] | undefined): Rule {
  const { hide, fixed, rename, required, ...constraints } = narrowing;
  const { minimum, maximum, maxLength, pattern, format, maxItems } = constraints;
  const types: JsonType[] = [];
  if ((minimum ?? maximum) !== undefined) types.push("number");
  if ((maxLength ?? pattern ?? format) !== undefined) types.push("string");
  if (maxItems !== undefined) types.push("array");
  return { ...constraints, types: containerTypes ?? (types.length > 0 ? types : undefined) };
}

function noSuchArgument(root: Rule, shaping: Shaping): string {
  const names = [...outlineOf(root, shaping.outlines, shaping.effort).properties.keys()];
  return `The tool has no such argument. At the top level it has: ${names.slice(0, 30).join(", ") || "none"}`;
}

function checkEntry(trail: Located[], narrowing: Narrowing | undefined, shaping: Shaping): string | undefined {
  const [parent, place] = trail.slice(-2) as [Located, Located];
  if (trail.slice(0, -1).some(({ overlay }) => isWithheld(overlay)))
    return "It lies inside a hidden, fixed or bound argument";
  if (place.name === undefined && (isWithheld(place.overlay) || narrowing?.rename))
    return "Name the list itself, without []";
  if (!narrowing) return undefined;
  if (place.overlay.isBound) return "A bound argument is set by the server, so it cannot be narrowed too";
  if (narrowing.hide && narrowing.fixed === undefined && place.isRequired)
    return "The remote requires it; give it a fixed value instead";
  if (narrowing.pattern !== undefined && !compilePattern(narrowing.pattern))
    return "The pattern is too large or not valid RE2, which has no lookaround";
  if (narrowing.format !== undefined && !formats.has(narrowing.format))
    return `Use one of the formats ${[...formats.keys()].join(", ")}`;
  if (shapeOf(place, shaping).constraints.types?.length === 0) return "These bounds do not suit the argument's type";
  return checkRename(parent, narrowing.rename, shaping) ?? checkValues(place, narrowing, shaping);
}

function checkRename(parent: Located, rename: string | undefined, shaping: Shaping): string | undefined {
  if (rename === undefined) return undefined;
  if (!portableProperty.test(rename)) return "Start the new name with a letter; use up to 64 letters, digits or _";
  const siblings = [...(parent.overlay.members?.values() ?? [])].filter(
    ({ narrowing }) => narrowing?.rename === rename,
  );
  const namesake = parent.overlay.members?.get(rename);
  const isTaken =
    outlineOf(parent.rule, shaping.outlines, shaping.effort).properties.has(rename) &&
    !isWithheld(namesake) &&
    !namesake?.narrowing?.rename;
  return isTaken || siblings.length > 1 ? `Another argument is called ${rename}` : undefined;
}

function checkValues({ rule, overlay }: Located, narrowing: Narrowing, shaping: Shaping): string | undefined {
  const values: [string, Json | undefined][] = [
    ["fixed value", narrowing.fixed],
    ["default", narrowing.default],
  ];
  for (const [what, value] of values.concat(narrowing.enum?.map((allowed) => ["allowed value", allowed]) ?? [])) {
    const [issue] = value === undefined ? [] : checkValue({ allOf: [rule, overlay.rule ?? anything] }, value, shaping);
    if (issue) return `The ${what} does not fit the schema. ${issue.message}`;
  }
  return undefined;
}
