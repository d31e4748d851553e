import { afterAll, beforeAll } from "vitest";
import { event, newOrg, type Rig, startRig } from "./rig.ts";

export const about = (subject: string) => ({ subject, personal: { arguments: { note: `secret of ${subject}` } } });

/** Two replicas for the tests of one file, and shorthands for what those do most. */
export function useRig() {
  const rig = {} as Rig;
  beforeAll(async () => void Object.assign(rig, await startRig(2)));
  afterAll(() => rig.stop?.());

  const verify = (org: string) => rig.ask("verifyTrail", { org });
  const faultsOf = async (org: string) => (await verify(org)).faults.map(({ seq, code }) => `${code} ${seq}`);
  const search = async (org: string, filters = {}) => (await rig.ask("searchTrail", { org, ...filters })).items;

  async function trailOf(rows: number, fields = {}): Promise<string> {
    const org = newOrg();
    await rig.send(Array.from({ length: rows }, () => event(org, { ...about("c_1"), ...fields })));
    return org;
  }

  return { rig, verify, faultsOf, search, trailOf };
}
