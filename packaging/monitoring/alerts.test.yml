# promtool test rules alerts.test.yml
# In each test, rig "a" has the trouble, and rig "b" comes close to it and must stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="adit",instance="a"}', values: 1 1 0x20}
      - {series: 'up{job="adit",instance="b"}', values: 1x7 0 0 1x20}
      - {series: 'up{job="adit",instance="c"}', values: 1 1 stale}
      - {series: 'adit_healthy{instance="a"}', values: 1 0x20}
      - {series: 'adit_healthy{instance="b"}', values: 1x6 0x3 1x10}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="AditDown",instance="a"}', value: 1}
          - {labels: '{alertname="AditGone",instance="c"}', value: 1}
          - {labels: '{alertname="AditNotEarning",instance="a"}', value: 1}
    alert_rule_test:
      - alertname: AditDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: adit, instance: a, severity: critical}
            exp_annotations: {summary: "a does not answer: the miner or the rig is down"}

  - interval: 10m
    input_series:
      - {series: 'adit_shares_total{instance="a",device="0",result="accepted"}', values: 0+20x6}
      - {series: 'adit_shares_total{instance="a",device="1",result="rejected"}', values: 0+1x6}
      - {series: 'adit_shares_total{instance="b",device="0",result="accepted"}', values: 0+90x6}
      - {series: 'adit_shares_total{instance="b",device="0",result="rejected"}', values: 0+1x6}
      - {series: 'adit_hardware_errors_total{instance="a",device="0"}', values: 0x4 1 1}
      - {series: 'adit_hardware_errors_total{instance="b",device="0"}', values: 7x6}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="AditRejects",instance="a"}', value: 1}
          - {labels: '{alertname="AditHardwareErrors",instance="a"}', value: 1}

  - interval: 3m
    input_series:
      - {series: 'adit_temperature_celsius{instance="a",sensor="core"}', values: 85 75 85 75 85 75 85 75}
      - {series: 'adit_temperature_celsius{instance="b",sensor="core"}', values: 85 80x7}
      - {series: 'adit_temperature_limit_celsius{instance="a",sensor="core"}', values: 85x7}
      - {series: 'adit_temperature_limit_celsius{instance="b",sensor="core"}', values: 85x7}
      - {series: 'adit_table_outgrown_at_height{instance="a",device="0"}', values: 2048000x7}
      - {series: 'adit_table_outgrown_at_height{instance="b",device="0"}', values: 2048000x7}
      - {series: 'adit_job_height{instance="a"}', values: 2040000x7}
      - {series: 'adit_job_height{instance="b"}', values: 2030000x7}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="AditHot",instance="a"}', value: 1}
          - {labels: '{alertname="AditTableOutgrowsCard",instance="a"}', value: 1}
