import { open, readFile } from "node:fs/promises";
import { eachItem } from "@onceward/client";
import { type Checkpoint, checkpoint, type TrailEntry, trailEntry, type Verification } from "@onceward/contracts";
import { apiFromEnvironment } from "../api.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { print } from "../output.ts";

export type VerifyOptions = { org?: string; file?: string; publicKey?: string; checkpoint?: string; json?: boolean };

export async function verify(options: VerifyOptions): Promise<void> {
  const verification = await chooseAndVerify(options);
  print(options, verification, describe);
  if (verification.state !== "intact") process.exitCode = exitCodes.failed;
}

async function chooseAndVerify({ org, file, publicKey, checkpoint }: VerifyOptions): Promise<Verification> {
  const pinned = publicKey && (await readFile(publicKey, "utf8"));
  const witness = checkpoint ? await readCheckpoint(checkpoint) : undefined;
  if (file) {
    if (pinned === undefined) throw new CommandError("--file needs --public-key. `onceward audit key` prints it.");
    return verifyHere(readExport(file), pinned, org, witness);
  }
  if (!org) throw new CommandError("Name an organisation with --org, or an export with --file.");
  if (pinned === undefined && !witness) return verifyThere(org);
  const api = apiFromEnvironment();
  const pem = pinned ?? (await api.getTrailKeys({})).items.map((key) => key.pem).join("");
  const entries = eachItem((cursor) => api.exportTrail({ org, cursor }));
  return verifyHere(entries, pem, org, witness);
}

async function verifyThere(org: string): Promise<Verification> {
  const api = apiFromEnvironment();
  for (let cursor: string | undefined; ; ) {
    const { nextCursor, of, ...verification } = await api.verifyTrail({ org, cursor });
    if (!nextCursor) return verification;
    if (process.stderr.isTTY) console.error(`${verification.rows + verification.removed} of ${of} rows`);
    cursor = nextCursor;
  }
}

/** Takes the server's word for nothing. */
async function verifyHere(entries: AsyncIterable<TrailEntry>, pem: string, org?: string, witness?: Checkpoint) {
  const { createVerifier, parsePublicKeys, startOf } = await import("@onceward/audit");
  const keys = attempt(() => parsePublicKeys(pem), "--public-key must name a file of Ed25519 public keys in PEM.");
  let verifier: ReturnType<typeof createVerifier> | undefined;
  for await (const entry of entries) {
    if (!verifier && entry.kind !== "header") break;
    if (entry.kind === "header") verifier ??= createVerifier(keys, startOf(org ?? entry.org), witness);
    verifier?.check(entry);
  }
  if (!verifier) throw new CommandError("This is not an export of a trail: it does not start with a header.");
  return verifier.finish();
}

async function* readExport(path: string): AsyncGenerator<TrailEntry> {
  let number = 0;
  for await (const line of (await open(path)).readLines()) {
    number++;
    // Trimming also drops a byte order mark.
    const text = line.trim();
    if (text === "") continue;
    yield attempt(() => trailEntry.parse(JSON.parse(text)), `${path}:${number} is not a line of an export in UTF-8.`);
  }
}

async function readCheckpoint(path: string): Promise<Checkpoint> {
  const text = (await readFile(path, "utf8")).trim();
  return attempt(() => {
    const saved = JSON.parse(text);
    // A line from the audit service's log holds one as well.
    return checkpoint.parse(saved.checkpoint ?? saved);
  }, `${path} does not hold a checkpoint, as \`onceward audit checkpoint\` prints one.`);
}

function attempt<Value>(read: () => Value, otherwise: string): Value {
  try {
    return read();
  } catch {
    throw new CommandError(otherwise);
  }
}

function describe({ state, rows, erased, removed, faults, faultCount, signedAt }: Verification): string {
  if (state === "intact") {
    const notes = [
      erased > 0 && `${erased} with personal data erased`,
      removed > 0 && `${removed} removed by retention`,
    ];
    const counts = [`${rows} ${rows === 1 ? "row" : "rows"} verified`, ...notes.filter(Boolean)].join(", ");
    return `The trail is intact: ${counts}. Signed at ${signedAt}.`;
  }
  const more = faultCount > faults.length ? [`  and ${faultCount - faults.length} more`] : [];
  return ["The trail does NOT verify.", ...faults.map(({ detail }) => `  ${detail}`), ...more].join("\n");
}
