import { api, nullOn } from "../api/client.ts";
import { withQuery } from "../ui/address.ts";
import { toolPath } from "../ui/links.tsx";
import { humanise } from "../ui/words.ts";

export type Target = { kind: string; label: string; href: string };

const uuid = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const notThere = nullOn(400, 403, 404);

const operationKeys = { subject: "Subject", conversationId: "Conversation", idempotencyKey: "Idempotency key" };

async function byOperationKey(org: string, text: string): Promise<Target[]> {
  const found = Object.entries(operationKeys).map(async ([key, kind]) => {
    const page = await api.listOperations({ org, [key]: text, limit: 2 }).catch(notThere);
    const [first, second] = page?.items ?? [];
    if (!first) return [];
    const href = second ? withQuery("/operations", { [key]: text }) : `/operations/${first.operationId}`;
    return { kind, label: text, href };
  });
  return (await Promise.all(found)).flat();
}

async function byId(org: string, id: string): Promise<Target[]> {
  const receipt = await api.getOperation({ org, id }).catch(notThere);
  if (receipt)
    return [{ kind: "Operation", label: `${receipt.tool}: ${humanise(receipt.state)}`, href: `/operations/${id}` }];
  const mapped = await api.showMappingVersion({ org, id }).catch(notThere);
  if (mapped) return [{ kind: "Mapping", label: `${mapped.tool}, version ${mapped.version}`, href: `/versions/${id}` }];
  const explained = await api.explainCall({ org, id }).catch(notThere);
  if (!explained) return [];
  return [{ kind: "Call", label: explained.call.tool ?? id, href: `/trail/why/${id}` }];
}

/** What the services know by this text. An id is found inside a pasted link or log line too. */
export async function findTargets(org: string, text: string): Promise<Target[]> {
  if (!text) return [];
  const id = uuid.exec(text)?.[0].toLowerCase();
  return (await Promise.all([id ? byId(org, id) : [], byOperationKey(org, text)])).flat();
}

type Known = { pages: { name: string; path: string }[]; tools: string[]; connections: string[] };

export function matchTargets({ pages, tools, connections }: Known, text: string): Target[] {
  const all = [
    ...pages.map(({ name, path }) => ({ kind: "Page", label: name, href: path })),
    ...connections.map((name) => ({ kind: "Connection", label: name, href: `/connections/${name}` })),
    ...tools.map((name) => ({ kind: "Tool", label: name, href: toolPath(name) })),
  ];
  return all.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase())).slice(0, 10);
}

/** Reads leave no operation, so the trail is the last place to look. */
export function trailTargets(text: string): Target[] {
  if (!text) return [];
  const filters = text.includes("@") ? ["person", "subject"] : ["subject", "actor"];
  return filters.map((filter) => ({
    kind: `Trail by ${filter}`,
    label: text,
    href: withQuery("/trail", { [filter]: text }),
  }));
}
