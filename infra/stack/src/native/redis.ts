import { join } from "node:path";
import { startProgram } from "../program.ts";
import { redisConfig } from "../redis-config.ts";
import { writeSecretFile } from "../secrets.ts";
import type { Server, ServerPlan } from "../server.ts";
import { supervise } from "./supervise.ts";

export function nativeRedis(path: string, plan: ServerPlan): Server {
  const configFile = join(plan.directory, "redis.conf");
  return supervise(plan, {
    dataDirectory: join(plan.directory, "dump.rdb"),
    async launch() {
      await writeSecretFile(configFile, redisConfig(plan.password));
      const address = ["--bind", "127.0.0.1", "--port", String(plan.port)];
      const program = startProgram(path, [configFile, ...address], { cwd: plan.directory });
      await program.untilOutput(/Ready to accept connections/);
      return program;
    },
  });
}
