import { json, listen } from "@onceward/upstream/testing";

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Keeps every span that it is sent. `env` points the services at it. */
export async function startOtlpReceiver() {
  const spans = [];
  const { origin, close } = await listen(({ body }, response) => {
    for (const { resource, scopeSpans } of JSON.parse(body).resourceSpans) {
      const service = plain(resource.attributes)["service.name"];
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, service, attributes: plain(span.attributes) });
      }
    }
    json(response, {});
  });
  return { spans, close, env: { OTEL_EXPORTER_OTLP_ENDPOINT: origin, OTEL_BSP_SCHEDULE_DELAY: "100" } };
}
