# Prometheus alert rules for rigs that are scraped under the job name "adit".
groups:
  - name: adit
    rules:
      - alert: AditDown
        expr: up{job="adit"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer: the miner or the rig is down"

      # With service discovery, a dead rig leaves the list of targets and has no `up` at all.
      - alert: AditGone
        expr: max_over_time(up{job="adit"}[1h]) unless up{job="adit"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is no longer among the targets"

      - alert: AditNotEarning
        expr: adit_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not earning as it should; its page says why"

      - alert: AditRejects
        expr: |
          sum without (device, result) (increase(adit_shares_total{result="rejected"}[1h])) >= 3
          and
          sum without (device, result) (increase(adit_shares_total{result="rejected"}[1h]))
            / sum without (device, result) (increase(adit_shares_total[1h])) > 0.02
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: over 2% of its {{ $labels.algo }} shares are rejected"

      - alert: AditHardwareErrors
        expr: increase(adit_hardware_errors_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: card {{ $labels.device }} errs; lower its overclock"

      # A card that rests and resumes swings below its limit, so this looks at the peaks.
      - alert: AditHot
        expr: max_over_time(adit_temperature_celsius[10m]) >= adit_temperature_limit_celsius - 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: card {{ $labels.device }} is at its {{ $labels.sensor }} limit"

      # Two weeks, at 720 blocks a day.
      - alert: AditTableOutgrowsCard
        expr: |
          adit_table_outgrown_at_height - ignoring (device) group_left adit_job_height < 14 * 720
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }}: the table outgrows card {{ $labels.device }} within two weeks"
