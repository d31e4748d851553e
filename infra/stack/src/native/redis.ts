import { join } from "node:path";
import { startProgram } from "../program.ts";
import { writeSecretFile } from "../secrets.ts";
import type { Server, ServerPlan } from "../server.ts";
import { supervise } from "./supervise.ts";

export function nativeRedis(path: string, plan: ServerPlan): Server {
  const configFile = join(plan.directory, "redis.conf");
  return supervise(plan, {
    dataDirectory: join(plan.directory, "dump.rdb"),
    async launch() {
      // Redis holds only counters that expire within minutes, so nothing is saved.
      await writeSecretFile(configFile, `bind 127.0.0.1\nport ${plan.port}\nrequirepass ${plan.password}\nsave ""\n`);
      const program = startProgram(path, [configFile], { cwd: plan.directory });
      await program.untilOutput(/Ready to accept connections/);
      return program;
    },
  });
}
