import { useState } from "react";
import { Link } from "wouter";
import { live, useApi } from "../api/queries.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { humanise, number } from "../ui/words.ts";

const groupsAtFirst = 8;

/** The open cases by connection and cause. Each group is a link to its cases. */
export function QueueSummary() {
  const counts = useApi("countCases", {}, live);
  const [filters] = useFilters();
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Loaded query={counts}>
      {({ groups }) =>
        groups.length > 0 && (
          <nav className="groups" aria-label="By connection and cause">
            {groups.slice(0, showsAll ? undefined : groupsAtFirst).map(({ connection, cause, ...group }) => {
              const isChosen = filters.connection === connection && filters.cause === cause;
              const href = isChosen ? "/queue" : withQuery("/queue", { connection, cause });
              return (
                <Link key={`${connection} ${cause}`} href={href} aria-current={isChosen}>
                  <span>
                    <Text>{`${connection} · ${humanise(cause)}`}</Text>
                  </span>
                  <strong>{number(group.open)}</strong>
                  <small className="muted">
                    {number(group.escalated)} escalated · {number(group.unowned)} unowned · oldest{" "}
                    <Relative at={group.oldestOpenedAt} bare />
                  </small>
                </Link>
              );
            })}
            {!showsAll && groups.length > groupsAtFirst && (
              <Button onClick={() => setShowsAll(true)}>Show all {groups.length} groups</Button>
            )}
          </nav>
        )
      }
    </Loaded>
  );
}
