import { scratchDirectory } from "./scratch.ts";
import { findTool } from "./tools.ts";

export function setup(): void {
  process.env.ONCEWARD_TEST_RUN ??= scratchDirectory();
  const moto = findTool("moto_server");
  if (moto) process.env.ONCEWARD_MOTO_SERVER ??= moto;
}
