import { asyncApiDocument, openApiDocument } from "@onceward/contracts";
import type { Command } from "commander";
import { group } from "../options.ts";

export function addSpecCommands(program: Command): void {
  const spec = group(program, "spec", "print a description of the API");
  const printer = (generate: () => object) => () => console.log(JSON.stringify(generate(), null, 2));
  spec.command("openapi").description("the HTTP API, as OpenAPI 3.1").action(printer(openApiDocument));
  spec.command("asyncapi").description("the NATS subjects, as AsyncAPI 3.0").action(printer(asyncApiDocument));
}
