import type { Definition, Proposal } from "@onceward/contracts";
import { portableToolNames } from "@onceward/schemas";
import { mapInSlices } from "../map-in-slices.ts";
import { flagText } from "./flag-text.ts";
import {
  argumentsOf,
  proposeBinds,
  proposeIdempotencyKey,
  proposeIdentity,
  proposeResource,
} from "./propose-arguments.ts";
import { proposeFields } from "./propose-fields.ts";
import { readBackFinder } from "./propose-read-back.ts";
import { proposeTier } from "./propose-tier.ts";
import { readingVerbs, writingVerbs } from "./vocabulary.ts";
import { singular, wordSet, wordsOf } from "./words.ts";

const fillers = wordSet("a the to of by for from in on and or with all my post patch id");

/** Proposes a mapping for each of one connection's tools. */
export async function proposeMappings(
  definitions: Definition[],
): Promise<{ definition: Definition; proposal: Proposal }[]> {
  const names = portableToolNames(definitions.map(({ name }) => name));
  const tools = await mapInSlices(definitions, examine);
  const findReadBack = readBackFinder(tools.filter(({ verdict }) => verdict.tier === "read"));

  return mapInSlices(tools, (tool) => {
    const { definition, verdict, flags, bind } = tool;
    const common = {
      ...verdict,
      name: names.get(definition.name) as string,
      bind,
      fields: proposeFields(definition.outputSchema),
      flags,
    };
    if (verdict.tier === "read") return { definition, proposal: common };
    return { definition, proposal: { ...common, ...proposeWrite(tool), readBack: findReadBack(tool) } };
  });
}

function examine(definition: Definition) {
  const flags = flagText(definition);
  const args = argumentsOf(definition);
  const verdict = proposeTier(definition, args, flags);
  const nouns = wordsOf(definition.name)
    .filter((word) => ![fillers, readingVerbs, writingVerbs].some((kind) => kind.has(word)))
    .map(singular);
  const bind = proposeBinds(args, verdict.tier !== "read");
  return { definition, remote: definition.name, flags, args, verdict, bind, nouns: [...new Set(nouns)] };
}

function proposeWrite({ definition, args, bind, nouns }: ReturnType<typeof examine>) {
  const idempotencyKey = proposeIdempotencyKey(definition, args);
  const keyPath = idempotencyKey && "argument" in idempotencyKey ? idempotencyKey.argument : undefined;
  const open = args.filter(({ path }) => !Object.hasOwn(bind, path) && path !== keyPath);
  return { identity: proposeIdentity(open), resource: proposeResource(definition, open, nouns), idempotencyKey };
}
