# promtool test rules alerts_test.yml. In each test, the job `well` must raise nothing.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: all processes vanish, as opposed to one being replaced
    interval: 1m
    input_series:
      - {series: 'tdtstream_ready{job="ill",instance="a"}', values: 1x5 stale}
      - {series: 'tdtstream_ready{job="well",instance="b"}', values: 1x5 stale}
      - {series: 'tdtstream_ready{job="well",instance="c"}', values: _x7 1x20}
    alert_rule_test:
      - alertname: TdtstreamGone
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: ill, severity: critical}
            exp_annotations: {summary: No process of ill answers.}

  - name: a long outage, as opposed to a recovery
    interval: 1m
    input_series:
      - {series: 'tdtstream_ready{job="ill",instance="a"}', values: 0x20}
      - {series: 'tdtstream_ready{job="well",instance="b"}', values: 1x10 0x10}
    alert_rule_test:
      - alertname: TdtstreamNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: ill, instance: a, severity: warning}
            exp_annotations: {summary: a has not been ready for 10 minutes.}

  - name: lag adds up over partitions, but not over processes
    interval: 1m
    input_series:
      - {series: 'tdtstream_lag_records{job="ill",instance="a",stage="analyser",partition="0"}', values: 6000x20}
      - {series: 'tdtstream_lag_records{job="ill",instance="a",stage="analyser",partition="1"}', values: 6000x20}
      - {series: 'tdtstream_lag_records{job="well",instance="b",stage="analyser",partition="0"}', values: 6000x20}
      - {series: 'tdtstream_lag_records{job="well",instance="c",stage="analyser",partition="0"}', values: 6000x20}
    alert_rule_test:
      - alertname: TdtstreamLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: ill, stage: analyser, severity: warning}
            exp_annotations: {summary: "The analyser is over 10,000 records behind."}

  - name: a stuck or missing stage, as opposed to a busy or idle one
    interval: 1m
    input_series:
      - {series: 'tdtstream_lag_records{job="ill",stage="analyser",partition="0"}', values: 3x20}
      - {series: 'tdtstream_records_total{job="ill",stage="analyser"}', values: 70x20}
      - {series: 'tdtstream_lag_records{job="ill",stage="detector",partition="0"}', values: 3x20}
      - {series: 'tdtstream_lag_records{job="well",stage="analyser",partition="0"}', values: 3x20}
      - {series: 'tdtstream_records_total{job="well",stage="analyser"}', values: 0+5x20}
      - {series: 'tdtstream_lag_records{job="well",stage="detector",partition="0"}', values: 0x20}
      - {series: 'tdtstream_records_total{job="well",stage="detector"}', values: 70x20}
    alert_rule_test:
      - alertname: TdtstreamNoProgress
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: ill, stage: analyser, severity: critical}
            exp_annotations: {summary: The analyser has records waiting and finishes none.}
          - exp_labels: {job: ill, stage: detector, severity: critical}
            exp_annotations: {summary: The detector has records waiting and finishes none.}

  - name: paused input
    interval: 1m
    input_series:
      - {series: 'tdtstream_paused_partitions{job="ill"}', values: 0 1 1}
      - {series: 'tdtstream_paused_partitions{job="well"}', values: 1 0 0}
    alert_rule_test:
      - alertname: TdtstreamInputPaused
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: ill, severity: critical}
            exp_annotations: {summary: "Input is paused, as most records were being rejected."}

  - name: many dead letters, or a first burst of them, as opposed to a few
    interval: 1m
    input_series:
      - {series: 'tdtstream_records_total{job="ill",stage="analyser"}', values: 0+100x90}
      - {series: 'tdtstream_rejected_records_total{job="ill",cause="bad_json"}', values: 0+5x90}
      - {series: 'tdtstream_records_total{job="burst",stage="analyser"}', values: 0+100x90}
      - {series: 'tdtstream_rejected_records_total{job="burst",cause="bad_json"}', values: _x70 90x20}
      - {series: 'tdtstream_records_total{job="well",stage="analyser"}', values: 0+1000x90}
      - {series: 'tdtstream_rejected_records_total{job="well",cause="bad_json"}', values: 0+1x90}
    alert_rule_test:
      - alertname: TdtstreamDeadLetters
        eval_time: 80m
        exp_alerts:
          - exp_labels: {job: ill, severity: warning}
            exp_annotations: {summary: Over 1% of the last hour's records became dead letters.}
          - exp_labels: {job: burst, severity: warning}
            exp_annotations: {summary: Over 1% of the last hour's records became dead letters.}

  - name: skipped input
    interval: 1m
    input_series:
      - {series: 'tdtstream_skipped_offsets_total{job="ill",stage="analyser"}', values: 0 0 800 800}
      - {series: 'tdtstream_skipped_offsets_total{job="well",stage="analyser"}', values: 0x3}
    alert_rule_test:
      - alertname: TdtstreamInputLost
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: ill, stage: analyser, severity: critical}
            exp_annotations: {summary: Retention deleted records before the analyser read them.}

  - name: a failed snapshot, as opposed to other errors
    interval: 1m
    input_series:
      - {series: 'tdtstream_errors_total{job="ill",stage="detector",kind="snapshot"}', values: 0 0 1 1}
      - {series: 'tdtstream_errors_total{job="well",stage="detector",kind="broker"}', values: 0+1x3}
    alert_rule_test:
      - alertname: TdtstreamSnapshotsFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: ill, severity: warning}
            exp_annotations: {summary: A snapshot could not be written or read.}

  - name: a changed share of new topics, as opposed to more news or too little to tell
    interval: 1h
    input_series:
      - {series: 'tdtstream_events_total{job="ill",type="topic.new"}', values: 0+30x24 810+90x8}
      - {series: 'tdtstream_events_total{job="ill",type="topic.tracked"}', values: 0+70x24 1690+10x8}
      - {series: 'tdtstream_events_total{job="well",type="topic.new"}', values: 0+30x24 810+90x8}
      - {series: 'tdtstream_events_total{job="well",type="topic.tracked"}', values: 0+70x24 1890+210x8}
      - {series: 'tdtstream_events_total{job="quiet",type="topic.new"}', values: 0+30x24 729+9x8}
      - {series: 'tdtstream_events_total{job="quiet",type="topic.tracked"}', values: 0+70x24 1681+1x8}
    alert_rule_test:
      - alertname: TdtstreamNewTopicRateDrifting
        eval_time: 31h
        exp_alerts:
          - exp_labels: {job: ill, severity: warning}
            exp_annotations: {summary: The share of articles that start a topic is far from last week's.}
