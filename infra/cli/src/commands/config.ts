import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { configJsonSchema } from "../config/json-schema.ts";
import { renderOutcome } from "../config/render.ts";
import { type JsonOptions, jsonCommand, type OrgOptions, orgCommand } from "../options.ts";
import { print } from "../output.ts";
import { addDriftCommands } from "./drift.ts";
import { addMappingCommands } from "./mapping.ts";
import { addOrganisationCommands } from "./organisation.ts";
import { addPauseCommands } from "./pause.ts";

type FileOptions = JsonOptions & { file: string; allowUnreachable?: boolean };

export function addConfigCommands(program: Command): void {
  addFileCommand(jsonCommand(program, "apply", "set an organisation's connections and tools from a file"), false);
  addFileCommand(jsonCommand(program, "plan", "show what apply would change, and change nothing"), true);

  orgCommand(program, "export", "print an organisation's configuration, without its secrets").action(
    async ({ org, json }: OrgOptions) => {
      const config = await apiFromEnvironment().exportConfig({ org });
      if (json) return print({ json }, config, String);
      const { toYaml } = await import("../config/to-yaml.ts");
      process.stdout.write(toYaml(config));
    },
  );

  program
    .command("schema")
    .description("print the JSON Schema of the configuration file, for an editor")
    .action(() => print({ json: true }, configJsonSchema(), String));

  addMappingCommands(program);
  addDriftCommands(program);
  addPauseCommands(program);
  addOrganisationCommands(program);
}

function addFileCommand(command: Command, dryRun: boolean): void {
  command
    .requiredOption("-f, --file <path>", "the configuration, as YAML or JSON")
    .option("--allow-unreachable", "accept a new address or credential even if its tools cannot be listed")
    .action(async (options: FileOptions) => {
      const { applyFile } = await import("../config/apply-file.ts");
      const outcome = await applyFile(apiFromEnvironment, { ...options, dryRun });
      const conclusion = dryRun ? "This is a plan: nothing was changed." : `Applied to ${outcome.org}.`;
      print(options, outcome, () => renderOutcome(outcome, conclusion));
    });
}
