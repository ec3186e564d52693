# Each alert has an entry of the same name in the runbook, docs/operating.md.
# A deployment is one `job`. Every process reports the whole deployment's lag, hence the `max`.
groups:
  - name: tdtstream
    rules:
      - record: job_stage:tdtstream_lag_records:sum
        expr: sum by (job, stage) (max by (job, stage, partition) (tdtstream_lag_records))

      - alert: TdtstreamGone
        expr: |
          group by (job) (last_over_time(tdtstream_ready[1d])) unless on (job) tdtstream_ready
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process of {{ $labels.job }} answers.

      - alert: TdtstreamNotReady
        expr: tdtstream_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not been ready for 10 minutes."

      - alert: TdtstreamLagging
        expr: job_stage:tdtstream_lag_records:sum > 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} is over 10,000 records behind.

      - alert: TdtstreamNoProgress
        expr: |
          job_stage:tdtstream_lag_records:sum > 0
          unless sum by (job, stage) (rate(tdtstream_records_total[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.stage }} has records waiting and finishes none.

      - alert: TdtstreamInputPaused
        expr: sum by (job) (tdtstream_paused_partitions) > 0
        labels: {severity: critical}
        annotations:
          summary: Input is paused, as most records were being rejected.

      - alert: TdtstreamDeadLetters
        # A cause's series starts with its first dead letter, which `increase` alone would miss.
        expr: |
          sum by (job) (
            (tdtstream_rejected_records_total unless tdtstream_rejected_records_total offset 1h)
            or increase(tdtstream_rejected_records_total[1h])
          )
          > 0.01 * sum by (job) (increase(tdtstream_records_total{stage="analyser"}[1h]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the last hour's records became dead letters.

      - alert: TdtstreamInputLost
        expr: sum by (job, stage) (increase(tdtstream_skipped_offsets_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: Retention deleted records before the {{ $labels.stage }} read them.

      - alert: TdtstreamSnapshotsFailing
        expr: sum by (job) (increase(tdtstream_errors_total{kind="snapshot"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A snapshot could not be written or read.

      - alert: TdtstreamNewTopicRateDrifting
        # Among 200 articles, chance alone hardly moves the share by 0.2.
        expr: |
          abs(
            sum by (job) (increase(tdtstream_events_total{type="topic.new"}[6h]))
            / (sum by (job) (increase(tdtstream_events_total{type=~"topic.(new|tracked)"}[6h])) > 200)
            -
            sum by (job) (increase(tdtstream_events_total{type="topic.new"}[7d] offset 6h))
            / (sum by (job) (increase(tdtstream_events_total{type=~"topic.(new|tracked)"}[7d] offset 6h)) > 1000)
          ) > 0.2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The share of articles that start a topic is far from last week's.
