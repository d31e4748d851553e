import { createApi, Problem } from "@onceward/client";
import { MutationCache, QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";

export const api = createApi({ url: location.origin });

export const hasStatus = (error: unknown, status: number) => error instanceof Problem && error.status === status;

/** For `catch`, where something that is missing is an answer and not a failure. */
export function nullOn(...statuses: number[]) {
  return (error: unknown): null => {
    if (statuses.some((status) => hasStatus(error, status))) return null;
    throw error;
  };
}

/** Null when nobody is signed in. */
export const meQuery = queryOptions({ queryKey: ["me"], queryFn: () => api.whoAmI({}).catch(nullOn(401)) });

function noticeSignOut(error: unknown): void {
  if (hasStatus(error, 401)) void queryClient.invalidateQueries(meQuery);
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      networkMode: "always",
      staleTime: 1000,
      retry: (failures, error) => failures < 1 && error instanceof Problem && error.status >= 500,
    },
    // By default an action taken while offline would wait, and be sent at some later time that nobody chose.
    mutations: { networkMode: "always" },
  },
});
