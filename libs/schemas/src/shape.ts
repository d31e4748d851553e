import type { Json, Narrowing } from "@onceward/contracts";
import { checkValue } from "./check-value.ts";
import type { Effort } from "./effort.ts";
import { portablePropertyNames } from "./names.ts";
import { type Outline, type Outlines, outlineOf } from "./outline.ts";
import { admits, anything, type JsonType, nothing, type Rule } from "./rule.ts";

/** What the administrator said about one place in the arguments, and about the places inside it. */
export type Overlay = {
  narrowing?: Narrowing;
  /** The narrowing's constraints, which hold on top of the remote's. */
  rule?: Rule;
  isRoot?: true;
  isBound?: true;
  /** The server sets this, or something that it can reach from here without the model's help. */
  isSetByServer?: true;
  members?: Map<string, Overlay>;
  items?: Overlay;
};

/** One place in the arguments. Places are worked out as they are reached, because a schema may be recursive. */
export type Place = { rule: Rule; overlay?: Overlay };

export type Member = Place & { remoteName: string; isRequired: boolean };

/** A place as the model sees it. An object has only its `members`, unless it is a map and has `values` too. */
export type Shape = Pick<Outline, "constraints" | "choices"> & {
  /** By the name that the model uses. */
  members: Map<string, Member>;
  /** Hidden, fixed or bound. */
  withheld: Member[];
  values?: Place;
  items: Place;
};

export type Shapes = { outlines: Outlines; shapes: Map<Rule | Overlay, Shape> };

/** Everything that working out a shape needs: what is known already, and a limit on learning more. */
export type Shaping = Shapes & { effort: Effort };

export const isWithheld = (overlay?: Overlay) =>
  !!overlay && (!!overlay.isBound || !!overlay.narrowing?.hide || overlay.narrowing?.fixed !== undefined);

export function shapeOf(place: Place, shaping: Shaping): Shape {
  const key = place.overlay ?? place.rule;
  const shape = shaping.shapes.get(key) ?? buildShape(place, shaping);
  shaping.shapes.set(key, shape);
  return shape;
}

function buildShape({ rule, overlay }: Place, shaping: Shaping): Shape {
  const narrowed = overlay?.rule ? { allOf: [overlay.rule, rule] } : rule;
  const outline = outlineOf(narrowed, shaping.outlines, shaping.effort);
  const values = mapValues(outline, shaping, overlay?.isRoot);
  const names = new Set([...outline.properties.keys(), ...outline.required, ...(overlay?.members?.keys() ?? [])]);
  shaping.effort(names.size * 10);
  const members = [...names].map((remoteName): Member => {
    const place = {
      rule: outline.properties.get(remoteName) ?? values ?? anything,
      overlay: overlay?.members?.get(remoteName),
    };
    return { ...place, remoteName, isRequired: isRequired(place, outline.required.has(remoteName), shaping) };
  });
  const offered = members.filter((member) => member.rule !== nothing && !isWithheld(member.overlay));
  const nameOf = (member: Member) => member.overlay?.narrowing?.rename ?? member.remoteName;
  const aliases = portablePropertyNames(offered.map(nameOf));
  const byRemoteName = new Map(offered.map((member) => [member.remoteName, aliases.get(nameOf(member)) ?? ""]));
  return {
    constraints: { ...outline.constraints, types: outline.constraints.types ?? impliedTypes(outline) },
    choices: outline.choices?.map((choice) => choice.flatMap((name) => byRemoteName.get(name) ?? [])),
    members: new Map(offered.map((member) => [byRemoteName.get(member.remoteName) ?? "", member])),
    withheld: members.filter((member) => isWithheld(member.overlay)),
    values: values && { rule: values },
    items: { rule: outline.items ?? anything, overlay: overlay?.items },
  };
}

/** The root, and any object that lists its properties, is closed unless it says what the other keys hold. */
export function mapValues(
  { properties, values }: Outline,
  { outlines, effort }: Shaping,
  isRoot = false,
): Rule | undefined {
  if (values === nothing) return undefined;
  if (properties.size === 0 && !isRoot) return values ?? anything;
  if (!values) return undefined;
  const outline = outlineOf(values, outlines, effort);
  return (outline.constraints.types ?? impliedTypes(outline)) ? values : undefined;
}

function impliedTypes({ properties, items }: Outline): JsonType[] | undefined {
  if (properties.size > 0) return ["object"];
  return items ? ["array"] : undefined;
}

function isRequired(place: Place, byRemote: boolean, shaping: Shaping): boolean {
  const { narrowing, isSetByServer } = place.overlay ?? {};
  if (narrowing?.required) return true;
  if (narrowing?.default !== undefined || isWithheld(place.overlay)) return false;
  // The server makes this object whatever the model does, so the model owes it only what it owes its members.
  return isSetByServer ? [...shapeOf(place, shaping).members.values()].some((member) => member.isRequired) : byRemote;
}

export function allowsNull({ constraints }: Shape): boolean {
  return admits(constraints.types, "null") && (constraints.enum?.includes(null) ?? true);
}

/** Many servers declare a default that their own schema refuses. That is no default. */
export function defaultOf(place: Place, shaping: Shaping): Json | undefined {
  const value = shapeOf(place, shaping).constraints.default;
  return value !== undefined && checkValue(place.rule, value, shaping).length === 0 ? value : undefined;
}
