import { type Actor, type OutputOf, Problem, type SealedSecret, type SecretBinding } from "@onceward/contracts";
import { VaultError } from "@onceward/vault";
import type { Parts } from "../parts.ts";
import { bindingOf } from "./secrets.ts";

type SealedSecrets = Record<string, SealedSecret>;

/** Some stored secrets, and how to put them back. */
type Holder = {
  id: string;
  binding: SecretBinding;
  secrets: SealedSecrets;
  replace(secrets: SealedSecrets): Promise<unknown>;
};

/** Each place where secrets are stored, read a page at a time in the order of `id`. */
const sources: ((parts: Parts, after: string | undefined) => Promise<Holder[]>)[] = [
  async ({ bus }, after) =>
    (await bus.request("listSealedVersions", { after })).map((version) => ({
      id: version.id,
      binding: bindingOf(version),
      secrets: version.secrets,
      replace: (secrets) => bus.request("replaceSealedSecrets", { id: version.id, secrets }),
    })),

  async ({ bus }, after) =>
    (await bus.request("listSealedAlerts", { after })).map((alerts) => ({
      ...alerts,
      replace: (secrets) => bus.request("replaceSealedAlerts", { id: alerts.id, previous: alerts.secrets, secrets }),
    })),

  async ({ store: { db } }, after) => {
    const page = db.selectFrom("kept_secrets").selectAll().orderBy("id").limit(100);
    const rows = await (after ? page.where("id", ">", after) : page).execute();
    return rows.map(({ id, org, connection, origin, purpose, sealed, revision }) => ({
      id,
      binding: { org, connection, origin },
      secrets: sealed ? { [purpose]: sealed } : {},
      // A token that was renewed meanwhile is under the new key already.
      replace: (secrets) =>
        db
          .updateTable("kept_secrets")
          .set({ sealed: secrets[purpose] })
          .where((row) => row.and({ id, revision }))
          .execute(),
    }));
  },
];

/** Moves one page of secrets to the current master key. Both keys open meanwhile, so no call notices. */
export async function resealSecrets(
  parts: Parts,
  cursor: string | undefined,
  actor: Actor,
): Promise<OutputOf<"resealSecrets">> {
  const [, position = "", after] = /^(\d):([\w-]+)?$/.exec(cursor ?? "0:") ?? [];
  const source = position === "" ? undefined : sources[Number(position)];
  if (!source) throw Problem.invalid([{ path: ["cursor"], message: "Not a cursor from this endpoint" }]);
  const { masterKeyId } = await parts.vault.seal("", { org: "-", connection: "-", origin: "-" });
  const holders = await source(parts, after);

  let resealed = 0;
  const failed = [];
  for (const holder of holders) {
    try {
      resealed += await reseal(parts, holder, masterKeyId, actor);
    } catch (error) {
      if (!(error instanceof VaultError)) throw error;
      failed.push({ org: holder.binding.org, connection: holder.binding.connection, detail: error.message });
    }
  }
  const next = Number(position) + 1;
  const last = holders.at(-1);
  const nextCursor = last ? `${position}:${last.id}` : next < sources.length ? `${next}:` : undefined;
  return { masterKeyId, resealed, failed, nextCursor };
}

async function reseal({ vault, secrets }: Parts, holder: Holder, masterKeyId: string, actor: Actor): Promise<number> {
  const { binding } = holder;
  const outdated = Object.entries(holder.secrets).filter(([, sealed]) => sealed.masterKeyId !== masterKeyId);
  if (outdated.length === 0) return 0;
  const renewed = { ...holder.secrets };
  for (const [path, sealed] of outdated)
    renewed[path] = await vault.seal(await secrets.unseal(sealed, binding, path, actor), binding);
  await holder.replace(renewed);
  return outdated.length;
}
