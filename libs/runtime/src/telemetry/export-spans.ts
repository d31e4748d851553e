import { type ServiceName, version } from "@onceward/contracts";
import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { parseTraceParent } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { runInSpan } from "./spans.ts";
import type { Tracing } from "./tracing.ts";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

/** Each service has a provider of its own, so that it keeps its name when several share a process. */
export function exportSpans(service: ServiceName, collector: string): Tracing {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({
      "service.namespace": "onceward",
      "service.name": `onceward-${service}`,
      "service.version": version,
    }),
    spanProcessors: [
      new BatchSpanProcessor(new OTLPTraceExporter({ url: `${collector.replace(/\/$/, "")}/v1/traces` })),
    ],
  });
  const tracer = provider.getTracer("onceward", version);
  return {
    enter(name, { parent, ...options }, run) {
      const remote = typeof parent === "string" && parseTraceParent(parent);
      return runInSpan(
        tracer,
        remote ? trace.setSpanContext(ROOT_CONTEXT, { ...remote, isRemote: true }) : ROOT_CONTEXT,
        name,
        options,
        run,
      );
    },
    // A collector that is away must not keep the service from stopping.
    stop: () => provider.shutdown().catch(() => {}),
  };
}
