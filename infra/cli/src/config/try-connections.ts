import { resolve } from "node:path";
import type { Api } from "@onceward/client";
import { type Config, type Connection, type Issue, Problem } from "@onceward/contracts";
import { readText } from "./read-text.ts";

/** How to discover one connection. `document` is the text of its OpenAPI file. */
type Discoverable = { org: string; name: string; document?: string };

type Trial = { drafts: string[]; listed: Discoverable[]; errors: Issue[]; warnings: Issue[] };

type Options = { folder: string; allowUnreachable?: boolean };

/** Discovers each connection through a draft, which changes nothing. */
export async function tryConnections(api: Api, { org, connections, tools }: Config, options: Options): Promise<Trial> {
  const trial: Trial = { drafts: [], listed: [], errors: [], warnings: [] };

  async function tryOne(name: string, connection: Connection): Promise<void> {
    if (connection.kind === "http" && connection.openapi === undefined) return;
    // What is wrong with the connection itself comes up again when the whole configuration is checked.
    const drafted = await api.draftConnection({ org, name, connection }).catch(unless(400));
    if (!drafted) return;
    trial.drafts.push(drafted.draft);
    try {
      const target = { org, name, document: await readDocument(connection, options.folder) };
      await api.discover({ ...target, draft: drafted.draft });
      trial.listed.push(target);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const path = ["connections", name, connection.openapi === undefined ? "url" : "openapi"];
      const cause = `Its tools could not be listed: ${error.message.replace(/\.$/, "")}`;
      // An outage must not keep anyone from tightening a rule, but a wrong address or credential must not go live.
      const isLive = connection.enabled && Object.values(tools).some((mapping) => mapping.connection === name);
      const isFatal = error.status === 400 || (drafted.untried && isLive && !options.allowUnreachable);
      if (!isFatal) trial.warnings.push({ path, message: cause });
      else trial.errors.push({ path, message: error.status === 400 ? cause : `${cause}. ${toApplyAnyway}` });
    }
  }

  await Promise.all(Object.entries(connections).map(([name, connection]) => tryOne(name, connection)));
  return trial;
}

const toApplyAnyway = "To apply it all the same, pass --allow-unreachable";

const unless = (status: number) => (error: unknown) => {
  if (error instanceof Problem && error.status === status) return undefined;
  throw error;
};

async function readDocument({ openapi }: Connection, folder: string): Promise<string | undefined> {
  if (openapi === undefined || /^https?:\/\//i.test(openapi)) return undefined;
  const file = resolve(folder, openapi);
  return readText(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Problem(404, "not_found", `${file} cannot be read (${code})`);
  });
}
