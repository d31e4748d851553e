import type { ServiceName } from "@onceward/contracts";
import { startService } from "@onceward/runtime";
import { withLifetime } from "./lifetime.ts";
import { loadService } from "./load-service.ts";

export function run(name: ServiceName): Promise<void> {
  return withLifetime(async ({ onStop, stopRequested }) => {
    const service = await startService(await loadService[name](), process.env);
    onStop(service.stop);
    console.log(`The ${name} service is ready.`);
    await stopRequested;
  });
}
