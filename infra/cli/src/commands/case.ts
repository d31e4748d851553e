import type { CaseSummary, OperationSummary } from "@onceward/contracts";
import { type Command, Option } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { addCaseAnswerCommands } from "../cases/answers.ts";
import { type FilterOptions, filterOf, withFilter } from "../cases/filter.ts";
import { caseColumns, describeCase, roughly } from "../cases/render.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { group, type ListOptions, listCommand, type OrgOptions, orgCommand } from "../options.ts";
import { fields, print, table } from "../output.ts";
import { printPages } from "../paging.ts";

export function addCaseCommands(program: Command): void {
  const cases = group(program, "cases", "the queue of operations whose outcome is not settled");
  addReadingCommands(cases);
  addCaseworkCommands(cases);
  addSettlingCommands(cases);
  addCaseAnswerCommands(cases);
}

function warnIfBehind({ current }: { current: boolean }): void {
  if (!current) console.error("The ledger did not answer, so the newest changes may be missing.");
}

function addReadingCommands(cases: Command): void {
  withFilter(listCommand(cases, "open cases, oldest first")).action(async (options: ListOptions & FilterOptions) => {
    const fetchPage = async (paging: { cursor?: string; limit: number }) => {
      const page = await apiFromEnvironment().listCases({ ...filterOf(options), ...paging });
      warnIfBehind(page);
      return page;
    };
    await printPages<CaseSummary>(options, fetchPage, caseColumns, "No open cases.");
  });

  withFilter(orgCommand(cases, "count", "open cases by connection and cause")).action(
    async (options: FilterOptions) => {
      const counts = await apiFromEnvironment().countCases(filterOf(options));
      warnIfBehind(counts);
      print(options, counts, ({ groups }) =>
        table(
          groups,
          {
            connection: (group) => group.connection,
            cause: (group) => group.cause,
            open: (group) => group.open,
            escalated: (group) => group.escalated,
            unowned: (group) => group.unowned,
            oldest: (group) => roughly(Date.now() - Date.parse(group.oldestOpenedAt)),
          },
          "No open cases.",
        ),
      );
    },
  );

  orgCommand(cases, "show <operation>", "a case with its evidence, notes and remedies").action(
    async (id: string, options: OrgOptions) => {
      const api = apiFromEnvironment();
      const detail = await api.getCase({ org: options.org, id });
      const receipt = await api.getOperation({ org: options.org, id });
      print(options, { ...detail, receipt }, () => describeCase(detail, receipt));
    },
  );

  orgCommand(cases, "health", "the reconciler's heartbeat, and how far the trail is behind").action(
    async (options: OrgOptions) => {
      const health = await apiFromEnvironment().getReconcilerHealth({ org: options.org });
      const lags = health.outboxes.map(({ service, oldestMs }) => [
        `${service} outbox`,
        oldestMs === undefined ? "no answer" : `${roughly(oldestMs)} behind`,
      ]);
      print(options, health, ({ healthy, heartbeatAt = "never", checksDue }) =>
        fields({ healthy, heartbeat: heartbeatAt, "checks due": checksDue, ...Object.fromEntries(lags) }),
      );
      if (!health.healthy) process.exitCode = exitCodes.failed;
    },
  );
}

function addCaseworkCommands(cases: Command): void {
  orgCommand(cases, "assign <operation> [owner]", "take a case, or give it to someone")
    .option("--nobody", "leave it without an owner")
    .action(async (id: string, named: string | undefined, options: OrgOptions & { nobody?: true }) => {
      if (named && options.nobody) throw new CommandError("Name an owner or pass --nobody, not both.");
      const detail = await apiFromEnvironment().assignCase({
        org: options.org,
        id,
        owner: options.nobody ? null : named,
      });
      print(options, detail, ({ owner }) => `The case belongs to ${owner ?? "nobody"}.`);
    });

  orgCommand(cases, "note <operation> <text>", "add a note to a case").action(
    async (id: string, text: string, options: OrgOptions) =>
      print(options, await apiFromEnvironment().addCaseNote({ org: options.org, id, text }), () => "Noted."),
  );

  withFilter(orgCommand(cases, "recheck [operations...]", "check cases again: those named, or all that match")).action(
    async (ids: string[], options: FilterOptions) => {
      const input = { ...filterOf(options), ids: ids.length > 0 ? ids : undefined };
      const result = await apiFromEnvironment().recheckCases(input);
      print(options, result, ({ scheduled }) => `Cases to be checked again: ${scheduled}.`);
      if (ids.length > 0 && result.scheduled < new Set(ids).size) {
        throw new CommandError("Not every operation that you named has an open case.", exitCodes.notFound);
      }
    },
  );
}

function report(options: OrgOptions, operation: OperationSummary): void {
  print(options, operation, ({ operationId, state, reason }) => fields({ operation: operationId, state, reason }));
  if (operation.unresolved) process.exitCode = exitCodes.unresolved;
}

type ResolveOptions = OrgOptions & {
  outcome: "applied" | "not_applied" | "leave_partial";
  reason: string;
  evidenceVersion: string;
};

function addSettlingCommands(cases: Command): void {
  const outcome = new Option("--outcome <outcome>", "what became of the step in doubt, or that a partial stays so");
  orgCommand(cases, "resolve <operation>", "settle an operation by hand")
    .addOption(outcome.choices(["applied", "not_applied", "leave_partial"]).makeOptionMandatory())
    .requiredOption("--reason <text>", "how you know")
    .requiredOption("--evidence-version <number>", "as `cases show` printed it; refused if more has been learnt since")
    .action(async (id: string, options: ResolveOptions) => {
      const { org, outcome, reason } = options;
      if (!/^\d+$/.test(options.evidenceVersion)) throw new CommandError("--evidence-version takes a whole number.");
      const evidenceVersion = Number(options.evidenceVersion);
      report(options, await apiFromEnvironment().resolveOperation({ org, id, outcome, reason, evidenceVersion }));
    });

  orgCommand(cases, "continue <operation>", "run the steps that are known not to have happened").action(
    async (id: string, options: OrgOptions) =>
      report(options, await apiFromEnvironment().continueOperation({ org: options.org, id })),
  );

  orgCommand(cases, "compensate <operation>", "undo the finished steps with a new operation")
    .requiredOption("--reason <text>", "why")
    .action(async (id: string, options: OrgOptions & { reason: string }) => {
      const { org, reason } = options;
      const compensation = await apiFromEnvironment().compensateOperation({ org, id, reason });
      report(options, compensation);
      if (!compensation.unresolved && compensation.state !== "confirmed_success") process.exitCode = exitCodes.failed;
    });
}
