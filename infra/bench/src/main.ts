import { Command } from "commander";
import { compare } from "./compare.ts";

const program = new Command("npm run bench --").description(
  "Measures Onceward on this machine. All traffic stays on loopback.",
);

program
  .command("compare", { isDefault: true })
  .description("writes against DBOS, and reads against a proxy built from the MCP SDK")
  .option("--rounds <count>", "rounds of which the median is taken", Number, 3)
  .option("--seconds <seconds>", "length of a round", Number, 6)
  .action(compare);

await program.parseAsync();
// Pools of kept-alive connections would hold the process open.
process.exit();
