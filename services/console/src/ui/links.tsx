import { Link } from "wouter";
import { withQuery } from "./address.ts";
import { Code, shortId, Text } from "./text.tsx";

export const toolPath = (tool: string) => `/tools/${encodeURIComponent(tool)}`;

export function ToolLink({ tool }: { tool: string }) {
  return (
    <Link href={toolPath(tool)}>
      <Text>{tool}</Text>
    </Link>
  );
}

export function ConnectionLink({ name }: { name: string }) {
  return (
    <Link href={`/connections/${encodeURIComponent(name)}`}>
      <Text>{name}</Text>
    </Link>
  );
}

export function OperationLink({ id }: { id: string }) {
  return (
    <Link href={`/operations/${encodeURIComponent(id)}`}>
      <Code>{shortId(id)}</Code>
    </Link>
  );
}

export function OperationsLink({ by, value }: { by: "subject" | "conversationId"; value: string }) {
  return (
    <Link href={withQuery("/operations", { [by]: value })}>
      <Text>{value}</Text>
    </Link>
  );
}
