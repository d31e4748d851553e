import { dirname } from "node:path";
import type { Api } from "@onceward/client";
import { type Config, type ConfigOutcome, type Issue, Problem } from "@onceward/contracts";
import { CommandError } from "../exit.ts";
import { plainLines } from "../output.ts";
import { parseConfig } from "./parse-config.ts";
import { readSecrets } from "./read-secrets.ts";
import { readSource, type Source } from "./source.ts";
import { tryConnections } from "./try-connections.ts";

type ApplyOptions = { file: string; dryRun: boolean; allowUnreachable?: boolean };

/** Applies all of a file, or reports every error in it and changes nothing. */
export async function applyFile(connect: () => Api, options: ApplyOptions): Promise<ConfigOutcome & { org: string }> {
  const source = await readSource(options.file);
  const folder = dirname(options.file);
  const parsed = parseConfig(source.data);
  if (!parsed.config) throw rejection(source, parsed.issues);
  const { config, issues: unread } = await readSecrets(parsed.config, folder);
  if (unread.length > 0) throw rejection(source, [...parsed.issues, ...unread]);

  const errors = [...parsed.issues];
  const warnings: Issue[] = [];
  const warn = () => {
    for (const line of source.describe(warnings, "warning: ")) console.error(plainLines(line));
  };
  try {
    const api = connect();
    const trial = await tryConnections(api, config, { ...options, folder });
    errors.push(...trial.errors);
    warnings.push(...trial.warnings);
    const dryRun = options.dryRun || errors.length > 0;
    const outcome = await api.applyConfig({ ...config, drafts: trial.drafts, dryRun });
    warnings.push(...outcome.warnings);
    // What drafts found is kept by policy alone. Listing once more fills the page of discovered tools.
    for (const target of dryRun ? [] : trial.listed) {
      await api.discover(target).catch(({ message }: Error) => {
        warnings.push({ path: ["connections", target.name], message: `Applied, but not listed again: ${message}` });
      });
    }
    if (errors.length === 0) return { org: config.org, ...outcome, warnings };
  } catch (error) {
    // With errors of its own, the file is worth a report even if Onceward cannot be asked about the rest.
    if (error instanceof Problem && error.issues) errors.push(...error.issues);
    else if (errors.length === 0) throw error;
  } finally {
    warn();
  }
  throw rejection(source, errors);
}

/** A file that must be well formed throughout. Its secrets are not read. */
export async function readConfig(file: string): Promise<Config> {
  const source = await readSource(file);
  const { config, issues } = parseConfig(source.data);
  if (!config || issues.length > 0) throw rejection(source, issues);
  return config;
}

function rejection(source: Source, issues: Issue[]): CommandError {
  const count = issues.length === 1 ? "an error" : `${issues.length >= 100 ? "at least " : ""}${issues.length} errors`;
  return new CommandError(
    [`${source.file} has ${count}, so nothing was changed.`, ...source.describe(issues)].join("\n"),
  );
}
