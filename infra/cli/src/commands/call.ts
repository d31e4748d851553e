import { text as readAll } from "node:stream/consumers";
import {
  type Answer,
  type CatalogueFormat,
  catalogueFormat,
  type InputOf,
  isJsonObject,
  type JsonObject,
} from "@onceward/contracts";
import { parseJson } from "@onceward/json";
import { type Command, Option } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { group, type OrgOptions, orgCommand } from "../options.ts";
import { fields, plain, print, table } from "../output.ts";
import { exitCodeFor } from "../receipt.ts";

type CallOptions = OrgOptions & {
  subject?: string;
  verified?: boolean;
  role?: string[];
  attributes?: string;
  conversation?: string;
  confirmation?: string;
  repeatOf?: string;
  idempotencyKey?: string;
  dryRun?: boolean;
};

export function addCallCommands(program: Command): void {
  orgCommand(program, "call", "run a tool call, as an agent platform would")
    .argument("<tool>", "the name that the model sees")
    .argument("[arguments]", "a JSON object, or - to read it from standard input", "{}")
    .option("--subject <id>", "the end user that the call is for")
    .option("--verified", "the subject has proved who they are")
    .option("--role <name>", "a role of the subject; may be repeated", (role, all: string[] = []) => [...all, role])
    .option("--attributes <json>", "the subject's attributes")
    .option("--conversation <id>", "the conversation that the call belongs to")
    .option("--confirmation <token>", "the token from an earlier answer, once the subject has agreed")
    .option("--repeat-of <operation>", "the earlier operation that this call deliberately repeats")
    .option("--idempotency-key <key>", "a repeat with this key finds the same operation")
    .option("--dry-run", "explain the decision, and send nothing but lookups")
    .addHelpText(
      "after",
      `
Example:
  onceward call refund_order '{"order_id":"o_1","amount_minor":500}' --subject c_1 --verified

Exits with 0 for ok, empty and confirmed_success, 6 for unknown, in_progress and partial, and 1 for any other state.`,
    )
    .action(async (tool: string, given: string, options: CallOptions) => {
      const call = toCall(tool, given === "-" ? await readAll(process.stdin) : given, options);
      await (options.dryRun ? explain(call, options) : run(call, options));
    });

  orgCommand(group(program, "tools", ""), "list", "the tools that the model is offered", { isDefault: true })
    .addOption(
      new Option("--format <api>", "print the catalogue as this API takes it").choices(catalogueFormat.options),
    )
    .option("--strict", "export for that API's strict mode")
    .action(listTools);
}

function readObject(what: string, text: string): JsonObject {
  const parsed = parseJson(text.replace(/^\uFEFF/, ""), { inexactNumbers: "refuse" });
  if (parsed.ok && isJsonObject(parsed.value)) return parsed.value;
  throw new CommandError(`${what}: ${parsed.ok ? "Expected a JSON object" : parsed.detail}`);
}

function toCall(tool: string, given: string, options: CallOptions): InputOf<"call"> {
  const { org, subject: id, verified, role: roles, conversation, confirmation, repeatOf, idempotencyKey } = options;
  const attributes = options.attributes === undefined ? undefined : readObject("--attributes", options.attributes);
  if (id === undefined && (verified || roles || attributes)) {
    throw new CommandError("--verified, --role and --attributes describe a subject: add --subject");
  }
  const subject = id === undefined ? undefined : { id, verified, roles, attributes };
  const context = { subject, conversationId: conversation, confirmation, repeatOf };
  return { org, tool, arguments: readObject("The arguments", given), context, idempotencyKey };
}

async function run(call: InputOf<"call">, options: CallOptions): Promise<void> {
  const answer = await apiFromEnvironment().call(call);
  print(options, answer, renderAnswer);
  process.exitCode = exitCodeFor(answer.state);
}

function renderAnswer({ operationId, data, issues, confirmation, ...rest }: Answer): string {
  const summary = fields({
    ...rest,
    operation: operationId,
    issues: issues?.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": ")),
    "to confirm": confirmation?.summary,
    "then add": confirmation && `--confirmation ${confirmation.token}`,
  });
  return data === undefined ? summary : `${summary}\n\n${JSON.stringify(data, null, 2)}`;
}

async function explain(call: InputOf<"call">, options: CallOptions): Promise<void> {
  const decision = await apiFromEnvironment().dryRunCall(call);
  print(options, decision, ({ verdict, refusal, checks, lookups, request }) =>
    fields({ verdict, reason: refusal?.reason, say: refusal?.say, issues: refusal?.issues, checks, lookups, request }),
  );
  if (decision.verdict === "refused") process.exitCode = exitCodes.failed;
}

async function listTools({ org, format, strict, json }: OrgOptions & { format?: CatalogueFormat; strict?: boolean }) {
  const catalogue = await apiFromEnvironment().getCatalogue({ org, format, strict });
  const argumentsOf = ({ inputSchema }: JsonObject) =>
    isJsonObject(inputSchema) ? Object.keys(inputSchema.properties ?? {}) : [];
  print({ json: json || format !== undefined }, catalogue, ({ tools }) =>
    table(
      tools,
      { tool: ({ name }) => name, arguments: argumentsOf, description: ({ description }) => description },
      "No tool is offered to the model. Map some with `onceward apply`.",
    ),
  );
  for (const { tool, reason } of catalogue.leftOut ?? []) console.error(plain(`Left out ${tool}: ${reason}`));
}
