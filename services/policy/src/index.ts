import type { Service } from "@onceward/runtime";
import { configurationMigration } from "./migrations/0001-configuration.ts";
import type { Tables } from "./tables.ts";

export const policy: Service = {
  name: "policy",
  async start(context) {
    await context.openStore<Tables>({ "0001_configuration": configurationMigration });
  },
};
