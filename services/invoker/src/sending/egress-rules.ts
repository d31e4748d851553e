import { type EgressRules, parseAllowed, parseDenied } from "@onceward/egress";
import { type Env, SettingsError } from "@onceward/runtime";

export function readEgressRules(env: Env): EgressRules {
  function read<Rule>(name: string, parse: (list: string) => Rule): Rule {
    try {
      return parse(env[name] ?? "");
    } catch (error) {
      throw new SettingsError(`${name}: ${(error as Error).message}`);
    }
  }
  return { allowed: read("ONCEWARD_ALLOW_EGRESS", parseAllowed), denied: read("ONCEWARD_DENY_EGRESS", parseDenied) };
}
