import type { TrailRow } from "@onceward/contracts";
import { Link } from "wouter";
import { OperationLink, ToolLink } from "../ui/links.tsx";
import { Facts } from "../ui/page.tsx";
import { Copyable, JsonView } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

export function RowDetails({ row }: { row: TrailRow }) {
  const { seq, id, at, actor, tool, connection, subject, operationId, mappingVersionId, details, personal, erased } =
    row;
  return (
    <Facts
      of={{
        Row: seq,
        Id: <Copyable value={id} />,
        When: <Moment at={at} />,
        By: `${actor.name} (${actor.kind})`,
        Tool: tool && <ToolLink tool={tool} />,
        Connection: connection,
        Subject: subject,
        Operation: operationId && <OperationLink id={operationId} />,
        Mapping: mappingVersionId && <Link href={`/versions/${mappingVersionId}`}>The version that applied</Link>,
        Details: <JsonView value={details} />,
        "Personal data": erased ? "Erased on request" : personal && <JsonView value={personal} />,
      }}
    />
  );
}
