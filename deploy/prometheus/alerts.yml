groups:
  - name: latticetag
    rules:
      # A worker that is gone reports no lag, so that case needs its own rule.
      - alert: LatticetagNoWorkerReady
        expr: |
          max by (job) (max_over_time(latticetag_ready[1d]))
            unless max by (job) (latticetag_ready) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No worker of {{ $labels.job }} is ready, so nothing is being labelled."
          runbook_url: docs/operations.md#no-worker-ready

      - alert: LatticetagLagGrowing
        expr: |
          sum by (job) (max by (job, partition) (latticetag_consumer_lag)) > 1000
            and deriv(sum by (job) (max by (job, partition) (latticetag_consumer_lag))[5m:30s]) >= 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} is {{ $value | humanize }} events behind, and not catching up."
          runbook_url: docs/operations.md#lag-growing

      - alert: LatticetagLabelsLate
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(latticetag_latency_seconds_bucket[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One label in a hundred of {{ $labels.job }} takes over 2 s."
          runbook_url: docs/operations.md#labels-late

      - alert: LatticetagChannelSilent
        expr: |
          time() - max by (job, channel) (latticetag_channel_last_heard_timestamp_seconds) > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Nothing has come from {{ $labels.channel }} for {{ $value | humanizeDuration }}."
          runbook_url: docs/operations.md#channel-silent

      - alert: LatticetagDeadLetters
        expr: sum by (job, reason) (increase(latticetag_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has set events aside as {{ $labels.reason }}."
          runbook_url: docs/operations.md#dead-letters

      - alert: LatticetagWorkersDisagree
        expr: count by (job) (count by (job, version) (latticetag_model_info)) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The workers of {{ $labels.job }} answer from {{ $value }} different models."
          runbook_url: docs/operations.md#workers-disagree

      # Channels differ in how much of them is adverts and chat, so the last day is the yardstick.
      # Only a final segment that got a label has its confidence counted.
      - alert: LatticetagNullsRising
        expr: |
          sum by (job) (rate(latticetag_null_labels_total[15m])) / (
            sum by (job) (rate(latticetag_null_labels_total[15m]))
              + sum by (job) (rate(latticetag_confidence_count[15m]))
          ) > 0.2 + sum by (job) (rate(latticetag_null_labels_total[1d])) / (
            sum by (job) (rate(latticetag_null_labels_total[1d]))
              + sum by (job) (rate(latticetag_confidence_count[1d]))
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the segments of {{ $labels.job }} get no label."
          runbook_url: docs/operations.md#nulls-rising

      - alert: LatticetagRefitFailed
        expr: sum by (job) (increase(latticetag_refits_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} could not fit a new snapshot, and goes on with the last one."
          runbook_url: docs/operations.md#refit-failed
