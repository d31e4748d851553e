import { eachItem } from "@onceward/client";
import type { InputOf, OutputOf, PublicEndpointName } from "@onceward/contracts";
import { keepPreviousData, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "../ui/toasts.tsx";
import { api, queryClient } from "./client.ts";
import { useSession } from "./session.ts";

export type ItemOf<Name extends PublicEndpointName> = OutputOf<Name> extends { items: (infer Item)[] } ? Item : never;

type Options = { everyMs?: number; enabled?: boolean; keepPrevious?: boolean };

export const live = { everyMs: 3000 };
export const occasionally = { everyMs: 15_000 };

/** Reads one endpoint in the current organisation. */
export function useApi<Name extends PublicEndpointName>(
  name: Name,
  input: Omit<InputOf<Name>, "org">,
  { everyMs, enabled, keepPrevious }: Options = {},
): UseQueryResult<OutputOf<Name>> {
  const { org } = useSession();
  const request = api[name] as (input: object) => Promise<unknown>;
  return useQuery({
    queryKey: [org, name, input],
    queryFn: () => request({ ...input, org }),
    enabled,
    refetchInterval: everyMs,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  }) as UseQueryResult<OutputOf<Name>>;
}

export async function allItems<Item>(fetchPage: Parameters<typeof eachItem<Item>>[0]): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of eachItem(fetchPage)) items.push(item);
  return items;
}

export function useMappings() {
  const { org } = useSession();
  return useQuery({
    queryKey: [org, "allMappings"],
    queryFn: () => allItems((cursor) => api.listMappings({ org, cursor, limit: 500 })),
  });
}

/** Changes something, says so, and then reads again whatever is on the page: a failure may have changed it too. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  done?: string | ((result: Result) => string),
) {
  return useMutation({
    mutationFn: run,
    onSuccess(result) {
      if (done) toast(typeof done === "string" ? done : done(result));
    },
    onSettled: () => void queryClient.invalidateQueries({ predicate: ({ meta }) => !meta?.costly }),
  });
}
