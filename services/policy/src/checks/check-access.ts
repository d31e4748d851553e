import type { Mapping } from "@onceward/contracts";
import { callMentions, mainCallsOf, mentions } from "../mappings/calls.ts";
import { error, type Findings } from "./finding.ts";

/** G2: a mapping must say whose data it reaches. */
export function* checkAccess(mapping: Mapping): Findings {
  const { access, owns, roles } = mapping;
  if (access === "anonymous") {
    if (roles) yield error(["roles"], "An anonymous tool has no subject to hold a role");
    return;
  }
  const fromSubject = derivedFromSubject(mapping);
  if (owns !== undefined && !mentions(owns, ...fromSubject)) {
    yield error(["owns"], "This does not depend on the subject. Compare the record's owner with subject.id");
  }
  if (access || owns !== undefined || mainCallsOf(mapping).some((call) => callMentions(call, ...fromSubject))) return;
  yield error(
    [],
    "State who may use this tool: `bind` an argument to subject.id, check `owns`, or write `access: public` " +
      "for data that belongs to nobody",
  );
}

/** What names the subject, and each lookup that is made with it. Being verified names nobody. */
function derivedFromSubject({ lookups = {} }: Mapping): string[] {
  const paths = ["subject.id", "subject.attributes", "subject.roles"];
  for (const [name, call] of Object.entries(lookups)) {
    if (callMentions({ path: [], call }, ...paths)) paths.push(`lookups.${name}`);
  }
  return paths;
}
