# The OpenTelemetry Collector takes the services' spans and passes them to Jaeger.
receivers:
  otlp:
    protocols:
      http: { endpoint: "0.0.0.0:4318" }
exporters:
  otlphttp: { endpoint: "http://jaeger:4318" }
service:
  pipelines:
    traces: { receivers: [otlp], exporters: [otlphttp] }
