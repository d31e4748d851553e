import { pipeline } from "node:stream/promises";
import { duration, durationMs, type InputOf, type TrailRow } from "@onceward/contracts";
import { type Command, InvalidArgumentError, Option } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { verify } from "../audit/verify.ts";
import { CommandError } from "../exit.ts";
import { group, jsonCommand, type ListOptions, listCommand, type OrgOptions, orgCommand } from "../options.ts";
import { type Columns, fields, print, table } from "../output.ts";
import { printPages } from "../paging.ts";

type SearchOptions = ListOptions & Omit<InputOf<"searchTrail">, "limit"> & { operation?: string };

const rowColumns: Columns<TrailRow> = {
  row: (row) => row.seq,
  at: (row) => row.at,
  type: (row) => row.type,
  by: (row) => row.actor.name,
  tool: (row) => row.tool ?? row.connection,
  subject: (row) => (row.erased ? "(erased)" : row.subject),
  id: (row) => row.operationId ?? row.id,
  details: ({ details }) =>
    Object.entries(details)
      .filter(([, value]) => typeof value !== "object" || Array.isArray(value))
      .map(([name, value]) => `${name}=${value}`)
      .join(" "),
};

export function addAuditCommands(program: Command): void {
  const audit = group(program, "audit", "search, verify and export the trail");

  listCommand(audit, "search the trail, newest first")
    .option("--person <email>", "what this person did")
    .option("--actor <id-or-name>", "what this key did")
    .option("--tool <name>")
    .option("--connection <name>")
    .option("--subject <id>")
    .option("--operation <id>")
    .option("--type <type>", "such as mapping.confirmed, or mapping for all of that kind")
    .option("--changes-only", "leave out the agent's calls")
    .option("--from <time>", "a date, a time with its zone, or how long ago, such as 2h", moment)
    .option("--to <time>", "the same", moment)
    .action(async ({ json, limit, operation, ...search }: SearchOptions) => {
      const api = apiFromEnvironment();
      const fetchPage = (page: object) => api.searchTrail({ ...search, operationId: operation, ...page });
      await printPages({ json, limit }, fetchPage, rowColumns, "No rows match.");
    });

  orgCommand(audit, "why <id>", "why the agent could make this call or operation").action(explain);

  jsonCommand(audit, "verify", "check that nothing in the trail was edited, removed, reordered or cut off")
    .addOption(new Option("--org <name>", "the organisation").env("ONCEWARD_ORG"))
    .option("--file <export>", "check this export, without a server")
    .option("--public-key <file>", "trust only these keys, and do the checking on this machine")
    .option("--checkpoint <file>", "also require that the trail passes through this earlier checkpoint")
    .action(verify);

  orgCommand(audit, "export", "write the whole trail to standard output, as JSON lines").action(({ org }: OrgOptions) =>
    pipeline(exportedText(org), process.stdout, { end: false }),
  );

  orgCommand(audit, "checkpoint", "print a signed checkpoint, to keep somewhere else").action(
    async ({ org }: OrgOptions) => console.log(JSON.stringify(await apiFromEnvironment().getCheckpoint({ org }))),
  );

  jsonCommand(audit, "key", "print the public key that verifies exports").action(async (options: OrgOptions) => {
    const keys = await apiFromEnvironment().getTrailKeys({});
    print(options, keys, ({ items }) => items.map(({ pem }) => pem.trim()).join("\n"));
  });

  orgCommand(audit, "retention [days]", "show or set how many days rows are kept, or `forever`").action(retention);
}

function moment(text: string): string {
  if (duration.safeParse(text).success) return new Date(Date.now() - durationMs(text)).toISOString();
  if (/^\d{4}-\d\d-\d\d(T.+(Z|[+-]\d\d:\d\d))?$/.test(text) && Date.parse(text) >= 0)
    return new Date(text).toISOString();
  throw new InvalidArgumentError("Expected 2027-01-31, 2027-01-31T09:00Z or a duration such as 2h.");
}

async function explain(id: string, options: OrgOptions): Promise<void> {
  const explanation = await apiFromEnvironment().explainCall({ org: options.org, id });
  print(options, explanation, ({ summary, call, mapping, keyCreated, decisions }) => {
    const facts = fields({
      Call: `row ${call.seq}, ${call.at}`,
      Subject: call.erased ? "(erased)" : call.subject,
      Mapping: mapping && `row ${mapping.seq}, ${mapping.versionId}`,
      "Caller's key": keyCreated && `row ${keyCreated.seq}, made by ${keyCreated.actor.name} at ${keyCreated.at}`,
    });
    return `${summary}\n\n${facts}\n\n${table(decisions, rowColumns, "No member of staff acted on it.")}`;
  });
}

async function* exportedText(org: string): AsyncGenerator<string> {
  const api = apiFromEnvironment();
  let cursor: string | undefined;
  do {
    const page = await api.exportTrail({ org, cursor });
    yield page.items.map((entry) => `${JSON.stringify(entry)}\n`).join("");
    cursor = page.nextCursor;
  } while (cursor);
}

async function retention(days: string | undefined, options: OrgOptions): Promise<void> {
  const api = apiFromEnvironment();
  const { org } = options;
  if (days !== undefined && !/^([1-9]\d*|forever)$/.test(days)) {
    throw new CommandError("Expected a number of days, or `forever`.");
  }
  const setting = await (days
    ? api.setRetention({ org, days: days === "forever" ? null : Number(days) })
    : api.getRetention({ org }));
  print(options, setting, ({ days }) => `Rows are kept ${days === null ? "for ever" : `for ${days} days`}.`);
}
