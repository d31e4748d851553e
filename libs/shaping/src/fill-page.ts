import type { Json, Output } from "@onceward/contracts";
import { newBudget, type Scope } from "@onceward/expressions";
import { digestJson } from "@onceward/json";
import { append, memberOf } from "./members.ts";
import { pick } from "./pick-fields.ts";
import type { Field } from "./plan.ts";
import { type Projection, project, type Slot } from "./project.ts";

/** Where each outermost list stopped: how many items were shown, and a digest of the last, to notice a shift. */
export type Position = { offset: number; anchor: string }[];

export type Filled = { data: Json; pass: Projection; rest?: Position; shifted: boolean };

const shortestCutText = 64;

/**
 * Takes whole items while they fit. Only where not even one fits are the texts and lists inside it shortened, by a
 * quarter at a time, so that every page makes progress. Undefined if nothing helps.
 */
export function fillPage(root: Field, output: Output, scope: Scope, from: Position): Filled | undefined {
  const budget = newBudget();
  let [maxInnerItems, maxCharacters] = [output.maxItems, output.maxBytes];
  for (let squeezed = false; ; squeezed = true) {
    const pass: Projection = {
      scope,
      budget,
      maxInnerItems,
      maxCharacters,
      valuesLeft: 0,
      slots: [],
      cuts: 0,
      recognised: false,
    };
    const filled = tryToFill(root, output, pass, from, squeezed);
    if (filled || (maxInnerItems === 0 && maxCharacters === shortestCutText)) return filled;
    maxInnerItems = Math.floor(maxInnerItems * 0.75);
    maxCharacters = Math.max(shortestCutText, Math.floor(maxCharacters * 0.75));
  }
}

function tryToFill(
  root: Field,
  output: Output,
  pass: Projection,
  from: Position,
  squeezed: boolean,
): Filled | undefined {
  const data = project(root, pass.scope.result, pass);
  let room = output.maxBytes - bytesOf(data);
  if (room < 0) return undefined;
  const lanes = pass.slots.map((slot, index) => ({ slot, next: from[index]?.offset ?? 0, taken: 0 }));
  let taken = 0;

  function take(lane: (typeof lanes)[number]): boolean {
    const { slot, next } = lane;
    const source = slot.items[next];
    if (source === undefined || lane.taken === output.maxItems) return false;
    const cutsBefore = pass.cuts;
    pass.valuesLeft = output.maxBytes;
    const [key, item] = [slot.keys?.[next], project(slot.field, source, pass, source)];
    const bytes = bytesOf(item) + (key === undefined ? 0 : bytesOf(key) + 1) + Math.min(lane.taken, 1);
    // An item that was only shortened for its neighbour's sake may fit whole on the next page.
    if (bytes > room || (squeezed && taken > 0 && pass.cuts > cutsBefore)) {
      pass.cuts = cutsBefore;
      return false;
    }
    append(slot.target, key, item);
    room -= bytes;
    lane.next++;
    lane.taken++;
    taken++;
    return true;
  }

  // The lists take turns, so that a long one cannot leave another looking empty.
  for (let open = lanes; open.length > 0; ) open = open.filter(take);
  const hasMore = lanes.some(({ slot, next }) => next < slot.items.length);
  if (hasMore && taken === 0) return undefined;
  const rest = hasMore ? lanes.map(({ slot, next }) => ({ offset: next, anchor: anchorOf(slot, next) })) : undefined;
  const shifted = from.some(({ offset, anchor }, index) => anchor !== anchorOf(pass.slots[index], offset));
  return { data, pass, rest, shifted };
}

const bytesOf = (value: Json) => Buffer.byteLength(JSON.stringify(value));

function anchorOf(slot: Slot | undefined, offset: number): string {
  const item = slot?.items[offset - 1];
  if (!slot || item === undefined) return "";
  const [sourceId] = [...(slot.field.members ?? [])].find(([, member]) => member.isSourceId) ?? [];
  return digestJson(slot.keys?.[offset - 1] ?? (sourceId ? memberOf(item, sourceId) : pick(slot.field, item)));
}
