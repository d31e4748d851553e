import type { ServiceName } from "@onceward/contracts";
import { destination, type Logger, pino, stdTimeFunctions } from "pino";
import { z } from "zod";
import { type Env, readSettings } from "./settings.ts";
import { currentSpan } from "./telemetry/spans.ts";

export type Log = Logger;

export function createLog(service: ServiceName, env: Env): Log {
  const { ONCEWARD_LOG_LEVEL: level } = readSettings(env, {
    ONCEWARD_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  });
  return pino(
    {
      level,
      base: { service },
      mixin: () => ({ trace_id: currentSpan()?.traceId, span_id: currentSpan()?.spanId }),
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Libraries hang rows, requests and response bodies on their errors. None of that belongs in a log.
      serializers: { err: ({ name, code, message, stack }) => ({ name, code, message, stack }) },
    },
    destination(process.stderr.fd),
  );
}
