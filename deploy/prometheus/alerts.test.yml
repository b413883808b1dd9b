# promtool test rules alerts.test.yml
# In each case the job "bad" must raise the alert, and the others, which come close, must not.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'latticetag_ready{job="bad", instance="a"}', values: 1x5 stale}
      - {series: 'latticetag_ready{job="bad", instance="b"}', values: 1x5 0x10}
      - {series: 'latticetag_ready{job="gone", instance="a"}', values: 1x5 stale}
      - {series: 'latticetag_ready{job="one-left", instance="a"}', values: 1x5 stale}
      - {series: 'latticetag_ready{job="one-left", instance="b"}', values: 1x15}
    alert_rule_test:
      - {alertname: LatticetagNoWorkerReady, eval_time: 7m}
      - alertname: LatticetagNoWorkerReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: bad, severity: critical}
            exp_annotations:
              summary: No worker of bad is ready, so nothing is being labelled.
              runbook_url: docs/operations.md#no-worker-ready
          - exp_labels: {job: gone, severity: critical}
            exp_annotations:
              summary: No worker of gone is ready, so nothing is being labelled.
              runbook_url: docs/operations.md#no-worker-ready

  - interval: 1m
    input_series:
      - {series: 'latticetag_consumer_lag{job="bad", partition="0"}', values: 0+500x15}
      - {series: 'latticetag_consumer_lag{job="draining", partition="0"}', values: 90000-900x15}
      - {series: 'latticetag_consumer_lag{job="small", partition="0"}', values: 0+10x15}
    alert_rule_test:
      - alertname: LatticetagLagGrowing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: bad, severity: critical}
            exp_annotations:
              summary: bad is 6k events behind, and not catching up.
              runbook_url: docs/operations.md#lag-growing

  - interval: 1m
    input_series:
      - {series: 'latticetag_latency_seconds_bucket{job="bad", le="1"}', values: 0+950x20}
      - {series: 'latticetag_latency_seconds_bucket{job="bad", le="5"}', values: 0+1000x20}
      - {series: 'latticetag_latency_seconds_bucket{job="bad", le="+Inf"}', values: 0+1000x20}
      - {series: 'latticetag_latency_seconds_bucket{job="rare", le="1"}', values: 0+995x20}
      - {series: 'latticetag_latency_seconds_bucket{job="rare", le="5"}', values: 0+1000x20}
      - {series: 'latticetag_latency_seconds_bucket{job="rare", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: LatticetagLabelsLate
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: One label in a hundred of bad takes over 2 s.
              runbook_url: docs/operations.md#labels-late

  - interval: 1m
    input_series:
      - series: latticetag_channel_last_heard_timestamp_seconds{job="bad", channel="radio"}
        values: 0 60 120x20
      - series: latticetag_channel_last_heard_timestamp_seconds{job="moved", channel="tv", instance="a"}
        values: 0 60 120x20
      - series: latticetag_channel_last_heard_timestamp_seconds{job="moved", channel="tv", instance="b"}
        values: 0+60x20
    alert_rule_test:
      - alertname: LatticetagChannelSilent
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: bad, channel: radio, severity: warning}
            exp_annotations:
              summary: Nothing has come from radio for 10m 0s.
              runbook_url: docs/operations.md#channel-silent

  - interval: 1m
    input_series:
      - {series: 'latticetag_dead_letters_total{job="bad", reason="invalid"}', values: 0x5 1x30}
      - {series: 'latticetag_dead_letters_total{job="long-ago", reason="limit"}', values: 7x35}
    alert_rule_test:
      - alertname: LatticetagDeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: bad, reason: invalid, severity: warning}
            exp_annotations:
              summary: bad has set events aside as invalid.
              runbook_url: docs/operations.md#dead-letters
      - {alertname: LatticetagDeadLetters, eval_time: 30m}

  - interval: 1m
    input_series:
      - {series: 'latticetag_model_info{job="bad", instance="a", version="old"}', values: 1x10}
      - {series: 'latticetag_model_info{job="bad", instance="b", version="new"}', values: 1x10}
      - {series: 'latticetag_model_info{job="switching", instance="a", version="old"}', values: 1x2 stale}
      - {series: 'latticetag_model_info{job="switching", instance="a", version="new"}', values: _x3 1x7}
      - {series: 'latticetag_model_info{job="switching", instance="b", version="new"}', values: 1x10}
    alert_rule_test:
      - alertname: LatticetagWorkersDisagree
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: The workers of bad answer from 2 different models.
              runbook_url: docs/operations.md#workers-disagree

  - interval: 1m
    input_series:
      - {series: 'latticetag_confidence_count{job="bad"}', values: 0+90x199 18000+40x40}
      - {series: 'latticetag_null_labels_total{job="bad"}', values: 0+10x199 2000+60x40}
      - {series: 'latticetag_confidence_count{job="always-chatty"}', values: 0+40x240}
      - {series: 'latticetag_null_labels_total{job="always-chatty"}', values: 0+60x240}
    alert_rule_test:
      - alertname: LatticetagNullsRising
        eval_time: 235m
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: 60% of the segments of bad get no label.
              runbook_url: docs/operations.md#nulls-rising

  - interval: 1m
    input_series:
      - {series: 'latticetag_refits_total{job="bad", outcome="failed"}', values: 0x5 1x5}
      - {series: 'latticetag_refits_total{job="busy", outcome="done"}', values: 0+1x10}
    alert_rule_test:
      - alertname: LatticetagRefitFailed
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: bad could not fit a new snapshot, and goes on with the last one.
              runbook_url: docs/operations.md#refit-failed
