import type { OutputOf, Proposal } from "@onceward/contracts";
import { Document, Scalar, type YAMLMap } from "yaml";
import { plain } from "./output.ts";

export type DiscoveredTool = OutputOf<"listDiscoveredTools">["items"][number];
export type Draft = { name: string; connection: string; tool: DiscoveredTool };

/** An empty value, which `apply` refuses, with a note on what belongs there. */
function toFillIn(advice: string): Scalar {
  return Object.assign(new Scalar(null), { comment: ` TODO: ${advice}` });
}

/** The configuration as it stands, so that applying the draft removes nothing, with the proposed tools added. */
export function draftConfig(current: OutputOf<"exportConfig">, drafts: Draft[]): string {
  const document = new Document(current, { aliasDuplicateObjects: false });
  document.commentBefore = [
    " A draft: nothing here is live until you run `onceward apply` on it.",
    " Check each tier, fill in each value marked for it, and delete the tools that the model should not have.",
  ].join("\n");
  const tools = document.get("tools") as YAMLMap;
  for (const draft of drafts) {
    const key = Object.assign(new Scalar(draft.name), {
      spaceBefore: tools.items.length > 0,
      commentBefore: explain(draft.tool.proposal),
    });
    tools.items.push(document.createPair(key, mappingOf(draft), { aliasDuplicateObjects: false }));
  }
  return document.toString({ nullStr: "", lineWidth: 0 });
}

function explain({ tier, confidence, reasons, flags }: Proposal): string {
  return [
    `Proposed as ${tier}, with ${confidence} confidence.`,
    ...reasons.map((reason) => `- ${reason}.`),
    ...flags.map(({ where, detail }) => `WARNING about ${where}: ${detail}.`),
  ]
    .map((line) => ` ${plain(line)}`)
    .join("\n");
}

function mappingOf({ connection, tool: { name: remote, proposal } }: Draft) {
  const { tier, bind, fields, flags } = proposal;
  const isBoundToSubject = Object.values(bind).some((value) => value.includes("subject.id"));
  return {
    connection,
    remote,
    tier,
    ...(flags.length > 0 && { description: toFillIn("your own description, because the server's text is flagged") }),
    ...(Object.keys(bind).length > 0 && { bind }),
    ...(!isBoundToSubject && {
      owns: toFillIn("when the subject may do this; or replace with a `bind` from the subject, or `access: public`"),
    }),
    output: {
      fields: fields.length > 0 ? fields : toFillIn("the fields that the model may see, such as [id, status]"),
    },
    ...(tier !== "read" && { write: writeOf(proposal) }),
  };
}

function writeOf({ identity, resource, idempotencyKey, readBack }: Proposal) {
  return {
    identity,
    resource,
    idempotencyKey,
    success: toFillIn('what in `result` proves that it was done, such as result.status == "done"'),
    readBack: readBack && {
      ...readBack,
      applied: toFillIn(
        "what in `result` shows this very operation, by operation.id or a change from `lookups`; or delete `readBack`",
      ),
    },
  };
}
