/** Runs at most `max` pieces of work at once for each organisation, so that one cannot use up a replica. */
export function limitPerOrganisation(max: number | (() => number), refusal: () => Error) {
  const running = new Map<string, number>();
  return async <Result>(org: string, work: () => Promise<Result>): Promise<Result> => {
    const count = running.get(org) ?? 0;
    if (count >= (typeof max === "number" ? max : max())) throw refusal();
    running.set(org, count + 1);
    try {
      return await work();
    } finally {
      const left = (running.get(org) ?? 1) - 1;
      if (left === 0) running.delete(org);
      else running.set(org, left);
    }
  };
}
