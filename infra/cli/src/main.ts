import { reportError } from "./exit.ts";
import { program } from "./program.ts";

// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? undefined : 1));

await program.parseAsync().catch((error) => {
  process.exitCode = reportError(error);
});
