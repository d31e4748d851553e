import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { api } from "../api/client.ts";
import type { ItemOf } from "../api/queries.ts";
import { useSession } from "../api/session.ts";

export type DiscoveredTool = ItemOf<"listDiscoveredTools">;

export const discoveredKey = (org: string, connection: string) => [org, "discovered", connection];

/** A connection's whole listing. The first page can be shown while the others arrive. */
export function useDiscovered(connection: string) {
  const { org } = useSession();
  const query = useInfiniteQuery({
    queryKey: discoveredKey(org, connection),
    queryFn: ({ pageParam: cursor }) => api.listDiscoveredTools({ org, name: connection, cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    enabled: connection !== "",
    staleTime: 60_000,
    meta: { costly: true },
  });
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (data && hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [data, hasNextPage, isFetching, isError, fetchNextPage]);
  const tools = useMemo(() => data?.pages.flatMap(({ items }) => items) ?? [], [data]);
  return { query, tools, listing: data?.pages[0], isComplete: data !== undefined && !hasNextPage };
}
