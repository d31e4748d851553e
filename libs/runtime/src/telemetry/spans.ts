import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";

export type SpanOptions = { kind?: "server" | "client"; attributes?: Attributes };

const tracerKey = createContextKey("onceward tracer");
const kinds = { server: SpanKind.SERVER, client: SpanKind.CLIENT };

export async function runInSpan<Result>(
  tracer: Tracer,
  parent: Context,
  name: string,
  { kind, attributes }: SpanOptions,
  run: () => Result | Promise<Result>,
): Promise<Result> {
  const span = tracer.startSpan(name, { kind: kind && kinds[kind], attributes }, parent);
  try {
    return await context.with(trace.setSpan(parent.setValue(tracerKey, tracer), span), run);
  } catch (error) {
    // Only its code: a message could quote an argument or a provider.
    const { code, name } = error as { code?: unknown; name?: string };
    span.setAttribute("error.type", String(code ?? name)).setStatus({ code: SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}

/** Runs in a child of the current span. Outside a trace it only runs. */
export function inSpan<Result>(
  describe: () => SpanOptions & { name: string },
  run: () => Promise<Result>,
): Promise<Result> {
  const active = context.active();
  const tracer = active.getValue(tracerKey) as Tracer | undefined;
  if (!tracer) return run();
  const { name, ...options } = describe();
  return runInSpan(tracer, active, name, options, run);
}

/** Adds to the current span, if there is one. Never pass arguments, results or a subject's id. */
export function annotate(attributes: Attributes): void {
  const span = trace.getActiveSpan()?.setAttributes(attributes);
  if (attributes["error.type"]) span?.setStatus({ code: SpanStatusCode.ERROR });
}

/** For work that serves many calls at once, and so belongs to the trace of none. */
export const outsideTrace = <Result>(run: () => Result): Result => context.with(ROOT_CONTEXT, run);

export const currentSpan = () => trace.getActiveSpan()?.spanContext();

/** The current span as a W3C `traceparent`. It is all that ever leaves: no `tracestate` and no baggage. */
export function currentTraceparent(): string | undefined {
  const span = currentSpan();
  return span && `00-${span.traceId}-${span.spanId}-0${span.traceFlags & 1}`;
}
