groups:
  - name: onceward
    rules:
      - alert: OncewardServiceMissing
        expr: (count(count by (service) (process_start_time_seconds{job="onceward"})) or vector(0)) < 6
        for: 2m
        labels: { severity: page }
        annotations: { summary: One of the six services has no replica that answers. }
      - alert: OncewardCallsUnanswered
        expr: sum(rate(onceward_calls_unanswered_total{code!="unauthenticated"}[5m])) > 0.1
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Calls end in 503 or 504. Look at Postgres, policy and the invoker's backlog." }
      - alert: OncewardReconcilerSilent
        expr: min(onceward_reconciler_heartbeat_age_seconds) > 60
        for: 2m
        labels: { severity: page }
        annotations: { summary: "The ledger is not being swept, so an empty queue means nothing." }
      - alert: OncewardCaseAgeing
        expr: max(onceward_oldest_case_age_seconds) > 3600
        labels: { severity: page }
        annotations: { summary: A write has been unresolved for over an hour. }
      - alert: OncewardTrailBehind
        expr: max by (service) (onceward_outbox_oldest_seconds) > 60
        for: 2m
        labels: { severity: page }
        annotations: { summary: "Events of {{ $labels.service }} are not reaching the trail. None is lost." }
      - alert: OncewardTrailBroken
        # A counter that has only just appeared shows no increase.
        expr: >-
          increase(onceward_events_total{type="trail.broken"}[15m]) > 0
          or (onceward_events_total{type="trail.broken"} unless onceward_events_total{type="trail.broken"} offset 15m)
        labels: { severity: page }
        annotations: { summary: "A trail was changed behind audit's back. Run onceward audit verify." }
      - alert: OncewardWritesUnknown
        expr: sum(rate(onceward_call_duration_seconds_count{state="unknown"}[10m])) > 0.05
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Writes keep ending in unknown. The queue shows which connection. }
