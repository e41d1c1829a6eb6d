# Sample alert rules for Prometheus. Every API process reports the same gauges, so they are read with `max`.
groups:
  - name: tidegate
    rules:
      - alert: TidegateNoWorker
        expr: max by (reason) (tidegate_runs_stuck{reason=~"no_worker|lease_expired"}) > 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: "Steps wait for a worker that is not alive. Run `tidegate stuck`." }
      - alert: TidegateBacklog
        expr: max by (queue, workflow) (tidegate_job_oldest_seconds) > 300
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Steps of {{ $labels.workflow }} wait over 5 minutes for a slot. Add workers." }
      - alert: TidegateRunsFailing
        expr: max by (workflow) (tidegate_runs_ended_last_hour{status="failed"}) > 3
        labels: { severity: warning }
        annotations: { summary: "Runs of {{ $labels.workflow }} are failing. Run `tidegate stuck --reason failed`." }
      - alert: TidegateOverBudget
        expr: max(tidegate_runs_stuck{reason="over_budget"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Runs wait for a higher budget. Run `tidegate stuck --reason over_budget`." }
      - alert: TidegateGateForgotten
        expr: max by (gate) (tidegate_gate_oldest_seconds) > 3 * 86400
        labels: { severity: info }
        annotations: { summary: "A gate {{ $labels.gate }} has been open for three days. Run `tidegate gates`." }
      - alert: TidegateScheduleLate
        expr: max(tidegate_schedule_late_seconds) > 300
        labels: { severity: warning }
        annotations: { summary: "A schedule's tick has started no run. Run `tidegate workers`." }
      - alert: TidegateNoticesFailing
        expr: max by (destination) (tidegate_deliveries_failing{status="pending"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.destination }} gets no notices. Run `tidegate deliveries --failing`." }
      - alert: TidegateApiErrors
        expr: sum(rate(tidegate_http_request_seconds_count{status=~"5.."}[5m])) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "The API answers with errors. Run `tidegate doctor`." }
