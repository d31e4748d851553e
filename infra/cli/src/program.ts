import { version } from "@onceward/contracts";
import { Command } from "commander";
import { settingsHelp } from "./api.ts";
import { addAccessCommands } from "./commands/access.ts";
import { addAlertCommands } from "./commands/alert.ts";
import { addAuditCommands } from "./commands/audit.ts";
import { addCallCommands } from "./commands/call.ts";
import { addCaseCommands } from "./commands/case.ts";
import { addConfigCommands } from "./commands/config.ts";
import { addConnectionCommands } from "./commands/connection.ts";
import { addEvalCommands } from "./commands/eval.ts";
import { addOperationCommands } from "./commands/operation.ts";
import { addProposalCommands } from "./commands/proposal.ts";
import { addReviewCommand } from "./commands/review.ts";
import { addSpecCommands } from "./commands/spec.ts";
import { addStackCommands } from "./commands/stack.ts";
import { exitCodeHelp } from "./exit.ts";
import { group } from "./options.ts";

export const program = new Command("onceward")
  .description("A gateway through which an AI support agent acts in its customers' systems")
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .showHelpAfterError("(add --help for usage)")
  .addHelpText("after", `${settingsHelp}\n${exitCodeHelp}`);

addStackCommands(program);
group(program, "tools", "the tools that the model is offered, and their mappings");
addConfigCommands(program);
addConnectionCommands(program);
addProposalCommands(program);
addCallCommands(program);
addOperationCommands(program);
addCaseCommands(program);
addAlertCommands(program);
addAccessCommands(program);
addAuditCommands(program);
addEvalCommands(program);
addReviewCommand(program);
addSpecCommands(program);
