import { type Action, isJsonObject, type Json, type JsonObject, type MappingVersion } from "@onceward/contracts";
import { evaluate, type Scope } from "@onceward/expressions";
import { canonicalJson, digestJson } from "@onceward/json";
import { remoteValueOf, withRemoteDefaults } from "../mappings/remote-names.ts";
import { remember } from "../snapshot/remember.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { type IdentityRule, identityRuleOf } from "./identity-rule.ts";

type Write = { version: MappingVersion; owner: string[]; args: JsonObject; remoteArgs: JsonObject; scope: Scope };

/** Undefined for a read, and where an expression of the identity fails. */
export function actionOf(snapshot: Snapshot, given: Write): Action | undefined {
  const rule = identityRuleOf(given.version);
  if (!rule) return undefined;
  const write = { ...given, remoteArgs: withRemoteDefaults(given.version, given.args, given.remoteArgs) };
  const fingerprint = fingerprintOf(rule, write);
  if (!fingerprint) return undefined;
  const earlier = earlierRulesIn(snapshot)(write.version).map((earlierRule) => fingerprintOf(earlierRule, write));
  return {
    fingerprint,
    earlierFingerprints: [...new Set(earlier)].filter((other): other is string => !!other && other !== fingerprint),
  };
}

function fingerprintOf(rule: IdentityRule, { version, owner, remoteArgs, scope }: Write): string | undefined {
  const remoteValue = (path: string[]) => remoteValueOf(version, path, remoteArgs, scope);
  let args: Json = {};
  for (const [path, remotePath] of rule.inputs) args = withValue(args, path, remoteValue(remotePath));
  const computed: Json[] = [];
  for (const source of rule.expressions) {
    const result = evaluate(source, { ...scope, args });
    if (!result.ok) return undefined;
    computed.push(result.value);
  }
  // Leaving out what is absent means that a new optional argument in the identity changes no old fingerprint.
  const given = rule.arguments.map((path) => [path, remoteValue(path) ?? null]).filter(([, value]) => value !== null);
  return digestJson([version.org, rule.connection, rule.targets, owner, given, computed]);
}

function withValue(target: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json {
  if (value === undefined) return target ?? {};
  if (key === undefined) return value;
  const object = isJsonObject(target) ? target : {};
  return { ...object, [key]: withValue(Object.hasOwn(object, key) ? object[key] : undefined, rest, value) };
}

/**
 * The other rules under which the same action may have been sent: the tool's own, and those of tools that no longer
 * reach that target, as after a rename. A tool that still does is a different action by the administrator's choice.
 */
const earlierRulesIn = remember(({ identities, tools, connections }: Snapshot) =>
  remember((version: MappingVersion): IdentityRule[] => {
    const current = identityRuleOf(version);
    const rules = new Map<string, IdentityRule>();
    for (const target of current?.targets ?? []) {
      for (const { tool, rule } of identities.get(target) ?? []) {
        const other = tool === version.tool ? undefined : tools.get(tool);
        const isSibling = other?.mapped && identityRuleOf(other.version)?.targets.includes(target);
        // A connection that is gone may have been renamed. One that is still there is another provider.
        const isElsewhere = rule.connection !== current?.connection && connections.has(rule.connection);
        if (!isSibling && !isElsewhere) rules.set(canonicalJson(rule), rule);
      }
    }
    rules.delete(canonicalJson(current));
    return [...rules.values()];
  }),
);
