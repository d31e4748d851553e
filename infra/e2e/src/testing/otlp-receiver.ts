import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Keeps every span that it is sent. `env` points the services at it. */
export async function startOtlpReceiver() {
  const spans = [];
  const server = createServer(async (request, response) => {
    const { resourceSpans = [] } = await json(request).catch(() => ({}));
    for (const { resource, scopeSpans } of resourceSpans) {
      const service = plain(resource.attributes)["service.name"];
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, service, attributes: plain(span.attributes) });
      }
    }
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    spans,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`, OTEL_BSP_SCHEDULE_DELAY: "100" },
    close: () => server.close().closeAllConnections(),
  };
}
