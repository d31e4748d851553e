import { config } from "@onceward/contracts";
import { z } from "zod";

/** What an editor needs to complete and check a configuration file. */
export function configJsonSchema() {
  const schema = z.toJSONSchema(config, { io: "input", target: "draft-7" });
  return {
    ...schema,
    title: "Onceward configuration",
    patternProperties: { "^(x-|\\$schema$)": { description: "Ignored; a place for YAML anchors" } },
  };
}
