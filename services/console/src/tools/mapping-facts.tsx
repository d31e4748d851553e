import type { ItemOf } from "../api/queries.ts";
import { TierBadge } from "../ui/badge.tsx";
import { ConnectionLink } from "../ui/links.tsx";
import { Facts } from "../ui/page.tsx";
import { Code, Disclosure, JsonView } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

const lines = (items: string[] | undefined) => (items?.length ? <Code>{items.join("\n")}</Code> : undefined);

export function MappingFacts({ version }: { version: Omit<ItemOf<"listMappings">, "status"> }) {
  const { mapping, proposedTier, confirmedBy, confirmedAt } = version;
  const { remote, owns, bind = {}, rules, write, rateLimit } = mapping;
  return (
    <>
      <Facts
        of={{
          Tier: <TierBadge tier={mapping.tier} />,
          "Proposed tier": proposedTier && <TierBadge tier={proposedTier} />,
          "Confirmed by": confirmedBy.name,
          Confirmed: <Moment at={confirmedAt} />,
          Connection: <ConnectionLink name={mapping.connection} />,
          Remote: remote && <Code>{remote}</Code>,
          Steps: lines(write?.steps?.map(({ name }) => name)),
          Access: mapping.access,
          "Set by the server": lines(
            Object.entries(bind).map(
              ([name, value]) => `${name} = ${typeof value === "string" ? value : JSON.stringify(value)}`,
            ),
          ),
          "Subject owns it if": owns && <Code>{owns}</Code>,
          "Denied if": lines(rules?.map(({ deny }) => deny)),
          "Model may see": lines(mapping.output.fields),
          "Same action if same": lines(write?.identity),
          "Succeeded if": write?.success && <Code>{write.success}</Code>,
          "Read-back":
            write &&
            !write.steps &&
            (write.readBack ? <Code>{write.readBack.applied}</Code> : "None: an unknown write needs a person"),
          Limits: `${rateLimit.perMinute} a minute, ${rateLimit.perSubjectPerMinute} for one subject, ${mapping.timeout} timeout`,
        }}
      />
      <Disclosure summary="The whole mapping">
        <JsonView value={mapping} />
      </Disclosure>
    </>
  );
}
