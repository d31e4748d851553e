import { type Actor, type OutputOf, type ParsedInputOf, Problem, serviceActor } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import type { Discovery, Place } from "../tables.ts";
import { handOver, submit } from "./hand-over.ts";
import { fetchSource, givenSource, isFetched, readSource, refuseStrayDocument, type Source } from "./source.ts";
import { confirmUnchanged, forgetHandOver, type Run, recordFailure, startRun, storeListing } from "./store-listing.ts";

/** Lists a connection on demand, enabled or not. */
export async function discover(
  discovery: Discovery,
  { org, name, document, draft }: ParsedInputOf<"discover">,
  actor: Actor,
): Promise<OutputOf<"discover">> {
  const { bus } = discovery;
  const place = { org, connection: name };
  const run = await startRun(discovery, place, actor);
  const version = await (draft
    ? bus.request("getConnectionVersion", { id: draft })
    : bus.request("getCurrentConnection", { org, name }));
  if (version.org !== org || version.name !== name) throw new Problem(404, "not_found", "There is no such draft.");
  refuseStrayDocument(version.config, document);
  const obtain = async () =>
    isFetched(version.config) ? fetchSource(bus, place, draft) : givenSource(version.config, document);

  if (draft) {
    const source = await obtain();
    if (!source) throw Problem.invalid([{ path: ["document"], message: "Send the OpenAPI file's text" }]);
    await forgetHandOver(discovery, place);
    return submit(bus, place, { ...(await readSource(source)), url: source.url, sequence: run.sequence, draft });
  }
  await notingFailure(discovery, run, async () => {
    const source = await obtain();
    if (source) await store(discovery, run, source, digestJson(source));
  });
  return handOver(discovery, place);
}

/** A listing that has not changed costs one digest and one row: nothing is parsed, and policy hears nothing. */
export async function listOnSchedule(discovery: Discovery, place: Place): Promise<void> {
  const run = await startRun(discovery, place, serviceActor("discovery"));
  await notingFailure(discovery, run, async () => {
    const source = await fetchSource(discovery.bus, place);
    const sourceDigest = digestJson(source);
    if (await confirmUnchanged(discovery, run, sourceDigest)) return;
    await store(discovery, run, source, sourceDigest);
    await handOver(discovery, place);
  });
}

async function store(discovery: Discovery, run: Run, source: Source, sourceDigest: string): Promise<void> {
  await storeListing(discovery, run, { ...(await readSource(source)), url: source.url, sourceDigest });
}

/** A failure is noted for the administrator and changes nothing else. */
async function notingFailure(discovery: Discovery, run: Run, list: () => Promise<void>): Promise<void> {
  try {
    await list();
  } catch (error) {
    if (error instanceof Problem) await recordFailure(discovery, run, error.message);
    throw error;
  }
}
