import type { Mapping, Output } from "@onceward/contracts";
import { evaluate, type Scope } from "@onceward/expressions";

/** One of the provider's pages, as expressions see it. `token` is what was sent to ask for it. */
export type Page = { number: number; token?: string | number };

const maxTokenCharacters = 4096;

export const firstPage = ({ paging }: Output): Page => ({
  number: 1,
  ...(paging?.first !== undefined && { token: paging.first }),
});

/** The mapping's binds, and the token with them: it is set by the server, and the model never sees it. */
export function bindsFor({ bind, output, request }: Mapping, page: Page): Mapping["bind"] {
  if (!output.paging || page.token === undefined) return bind;
  const { argument } = output.paging;
  return { ...bind, [request && !argument.includes(".") ? `query.${argument}` : argument]: "page.token" };
}

/** "unknown" where there may be more, but no way to ask for it. */
export function pageAfter({ paging }: Output, page: Page, scope: Scope): Page | "none" | "unknown" {
  if (!paging) return "none";
  const next = evaluate(paging.next, scope);
  if (!next.ok) return "unknown";
  const token = next.value;
  if (token === null || token === false || token === "") return "none";
  const isUsable = typeof token === "number" || (typeof token === "string" && token.length <= maxTokenCharacters);
  // A provider that repeats its token would keep an agent reading for ever.
  return isUsable && token !== page.token ? { number: page.number + 1, token } : "unknown";
}
