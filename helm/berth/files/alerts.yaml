# Prometheus alert rules for one install of Berth. docs/reference/alerts.md has an entry for each.
# Every selector names the install's job, which the chart replaces with its release's own.
# A standby exports the same series as the leader, hence the joins with berth_leader.
groups:
  - name: berth
    rules:
      - alert: BerthNoLeader
        # The second half is for when no replica is left to scrape.
        expr: |
          max by (namespace, job) (berth_leader{job="berth"}) == 0
          or absent(berth_leader{job="berth"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica of Berth leads.
          description: No replica of {{ $labels.job }} reports that it leads. Unless only the scrape is broken, its pods are not being scheduled.
          runbook: docs/reference/alerts.md#berthnoleader

      - alert: BerthWatchStale
        # A sound watch is never silent for more than two minutes.
        expr: |
          max without (instance, pod) (
            berth_watch_age_seconds{job="berth"} and ignoring (kind) berth_leader{job="berth"} == 1
          ) > 180
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Berth plans with an old view of the cluster.
          description: The leader has heard nothing about {{ $labels.kind }} for {{ $value | humanizeDuration }}.
          runbook: docs/reference/alerts.md#berthwatchstale

      - alert: BerthVerbsSlow
        expr: |
          histogram_quantile(0.99, sum without (instance, pod) (
            rate(berth_verb_duration_seconds_bucket{job="berth"}[5m])
            and ignoring (verb, le) berth_leader{job="berth"} == 1
          )) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Berth keeps kube-scheduler waiting.
          description: One {{ $labels.verb }} call in a hundred takes {{ $value | humanizeDuration }} or more.
          runbook: docs/reference/alerts.md#berthverbsslow

      - alert: BerthGuaranteeUnmet
        # A sound reclaim may take the notice and maxGrace, by default ten minutes in all.
        # The window bridges a change of leader, and the seconds in which a node is tried in vain.
        expr: |
          max_over_time((
            max without (instance, pod) (
              berth_queue_entitled_waiting_pods{job="berth"} and ignoring (queue) berth_leader{job="berth"} == 1
            )
          )[2m:30s]) > 0
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: A queue does not get its guarantee.
          description: Queue {{ $labels.queue }} has pods that its guarantee covers and that cannot start, {{ $value }} at present.
          runbook: docs/reference/alerts.md#berthguaranteeunmet

      - alert: BerthReclaimBlocked
        expr: |
          max without (instance, pod) (
            berth_queue_blocks_reclaim{job="berth"} and ignoring (queue) berth_leader{job="berth"} == 1
          ) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: PodDisruptionBudgets block a reclaim.
          description: The budgets of queue {{ $labels.queue }} protect borrowed room that another queue is guaranteed.
          runbook: docs/reference/alerts.md#berthreclaimblocked

      - alert: BerthNodeWillNotBeEmpty
        # What blocks a maintenance that is days away may well pass by itself.
        expr: |
          max without (instance, pod) (
            berth_maintenance_blocked_pods{job="berth"}
              and ignoring (cause) berth_maintenance_timestamp_seconds{job="berth"} < time() + 86400
              and ignoring (node, cause) berth_leader{job="berth"} == 1
          ) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A node will not be empty in time for its maintenance.
          description: "Pods will stay too long on node {{ $labels.node }}, {{ $value }} at present. The cause is {{ $labels.cause }}."
          runbook: docs/reference/alerts.md#berthnodewillnotbeempty

      - alert: BerthMaintenanceTimeInvalid
        expr: |
          max without (instance, pod) (
            berth_maintenance_invalid_nodes{job="berth"} and berth_leader{job="berth"} == 1
          ) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Berth cannot read a node's maintenance time.
          description: Nodes have a berth.dev/maintenance-at that is ignored, {{ $value }} at present.
          runbook: docs/reference/alerts.md#berthmaintenancetimeinvalid

      - alert: BerthEvictionStorm
        # One large reclaim leaves the window before the alert fires. Only a leader evicts, and a
        # former leader's evictions count too.
        expr: |
          sum without (instance, pod, queue, reason) (increase(berth_evictions_total{job="berth"}[10m]))
          > clamp_min(0.1 * sum without (instance, pod, queue) (
            berth_queue_bound_pods{job="berth"} and ignoring (queue) berth_leader{job="berth"} == 1
          ), 20)
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Berth keeps evicting pods.
          description: Berth evicted {{ $value | printf "%.0f" }} pods in the last ten minutes, and the evictions are not settling.
          runbook: docs/reference/alerts.md#berthevictionstorm

      - alert: BerthRoomTaken
        expr: |
          sum without (instance, pod, cause) (
            increase(berth_holds_lost_total{job="berth", cause="room_taken"}[30m])
            and ignoring (cause) berth_leader{job="berth"} == 1
          ) > 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Another scheduler's pods take room that Berth holds.
          description: Unmanaged pods took held room {{ $value | printf "%.0f" }} times in half an hour. Pods may have been evicted for nothing.
          runbook: docs/reference/alerts.md#berthroomtaken

      - alert: BerthPlannerFaults
        # A standby runs the same planner, and its faults would be the next leader's.
        expr: |
          sum without (instance, pod) (increase(berth_planner_faults_total{job="berth"}[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Berth's planner has met a defect of its own.
          description: The planner of {{ $labels.job }} has failed in the last half hour. The log has the stack trace.
          runbook: docs/reference/alerts.md#berthplannerfaults

      - alert: BerthRecordsNotKept
        expr: |
          max without (instance, pod) (berth_records_failing{job="berth"} + berth_records_unreadable{job="berth"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Berth cannot store or read some of what it remembers.
          description: A restart of {{ $labels.job }} would lose usage, evictions or ages. berth status has the cause.
          runbook: docs/reference/alerts.md#berthrecordsnotkept

      - alert: BerthCertificateExpiring
        # Every replica serves, so a standby's certificate counts too.
        expr: |
          min without (instance, pod) (berth_certificate_expiration_timestamp_seconds{job="berth"}) - time()
          < 14 * 86400 > 86400
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A certificate of Berth's expires within two weeks.
          description: The {{ $labels.certificate }} certificate of the {{ $labels.listener }} listener expires in {{ $value | humanizeDuration }}.
          runbook: docs/reference/alerts.md#berthcertificateexpiring

      - alert: BerthCertificateOverdue
        expr: |
          min without (instance, pod) (berth_certificate_expiration_timestamp_seconds{job="berth"}) - time()
          <= 86400
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: A certificate of Berth's expires within a day, or has expired.
          description: Renew the {{ $labels.certificate }} certificate of the {{ $labels.listener }} listener now.
          runbook: docs/reference/alerts.md#berthcertificateoverdue
