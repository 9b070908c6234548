# For `promtool test rules`. Replica a leads, and b is the standby, unless a case says otherwise.
rule_files: [../../../../helm/berth/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a leader hands over, then none leads, then none is scraped; another install is well
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x4 0x15 stale}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x5 1x4 0x9 stale}
      - {series: 'berth_leader{job="other", instance="c"}', values: 1x60}
    alert_rule_test:
      - {alertname: BerthNoLeader, eval_time: 4m, exp_alerts: []} # a leads
      - {alertname: BerthNoLeader, eval_time: 5m, exp_alerts: []} # between leaders
      - {alertname: BerthNoLeader, eval_time: 8m, exp_alerts: []} # b leads
      - alertname: BerthNoLeader
        eval_time: 14m
        exp_alerts:
          - exp_labels: {job: berth, severity: critical}
            exp_annotations:
              summary: No replica of Berth leads.
              description: No replica of berth reports that it leads. Unless only the scrape is broken, its pods are not being scheduled.
              runbook: docs/reference/alerts.md#berthnoleader
      - alertname: BerthNoLeader
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: berth, severity: critical}
            exp_annotations:
              summary: No replica of Berth leads.
              description: No replica of berth reports that it leads. Unless only the scrape is broken, its pods are not being scheduled.
              runbook: docs/reference/alerts.md#berthnoleader

  - name: the leader's watch of pods fails, beside a quiet watch and a standby's failing one
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_watch_age_seconds{job="berth", instance="a", kind="pods"}', values: 0x9 60+60x9 0x10}
      - {series: 'berth_watch_age_seconds{job="berth", instance="a", kind="jobs"}', values: 120x30}
      - {series: 'berth_watch_age_seconds{job="berth", instance="b", kind="nodes"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: BerthWatchStale, eval_time: 9m, exp_alerts: []} # only the standby is stale
      - alertname: BerthWatchStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: berth, kind: pods, severity: critical}
            exp_annotations:
              summary: Berth plans with an old view of the cluster.
              description: The leader has heard nothing about pods for 7m 0s.
              runbook: docs/reference/alerts.md#berthwatchstale
      - {alertname: BerthWatchStale, eval_time: 21m, exp_alerts: []} # it is back

  - name: the leader's filter turns slow, beside an idle verb and a slow standby
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="filter", le="0.25"}', values: 0+100x20 2000x20}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="filter", le="0.5"}', values: 0+100x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="filter", le="+Inf"}', values: 0+100x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="preempt", le="0.25"}', values: 0x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="preempt", le="0.5"}', values: 0x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="a", verb="preempt", le="+Inf"}', values: 0x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="b", verb="filter", le="0.25"}', values: 0x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="b", verb="filter", le="0.5"}', values: 0+100x41}
      - {series: 'berth_verb_duration_seconds_bucket{job="berth", instance="b", verb="filter", le="+Inf"}', values: 0+100x41}
    alert_rule_test:
      - {alertname: BerthVerbsSlow, eval_time: 20m, exp_alerts: []} # only the standby is slow
      - {alertname: BerthVerbsSlow, eval_time: 25m, exp_alerts: []} # not for long yet
      - alertname: BerthVerbsSlow
        eval_time: 35m
        exp_alerts:
          - exp_labels: {job: berth, verb: filter, severity: warning}
            exp_annotations:
              summary: Berth keeps kube-scheduler waiting.
              description: One filter call in a hundred takes 497.5ms or more.
              runbook: docs/reference/alerts.md#berthverbsslow

  - name: one queue waits on through a change of leader, and another gets its room in twelve minutes
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x9 0x50}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x10 1x49}
      - {series: 'berth_queue_entitled_waiting_pods{job="berth", instance="a", queue="lab"}', values: 2x29 0x30}
      - {series: 'berth_queue_entitled_waiting_pods{job="berth", instance="b", queue="lab"}', values: 2x29 0x30}
      - {series: 'berth_queue_entitled_waiting_pods{job="berth", instance="a", queue="web"}', values: 5x60}
      - {series: 'berth_queue_entitled_waiting_pods{job="berth", instance="b", queue="web"}', values: 5x12 0x47}
    alert_rule_test:
      - {alertname: BerthGuaranteeUnmet, eval_time: 19m, exp_alerts: []} # not for long yet
      - alertname: BerthGuaranteeUnmet
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: berth, queue: lab, severity: warning}
            exp_annotations:
              summary: A queue does not get its guarantee.
              description: Queue lab has pods that its guarantee covers and that cannot start, 2 at present.
              runbook: docs/reference/alerts.md#berthguaranteeunmet
      - {alertname: BerthGuaranteeUnmet, eval_time: 35m, exp_alerts: []} # only the former leader's figure is above zero

  - name: one queue's budgets block for long, and another's for a few minutes
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_queue_blocks_reclaim{job="berth", instance="a", queue="web"}', values: 1x19 0x20}
      - {series: 'berth_queue_blocks_reclaim{job="berth", instance="b", queue="web"}', values: 1x40}
      - {series: 'berth_queue_blocks_reclaim{job="berth", instance="a", queue="lab"}', values: 0x9 1x8 0x20}
    alert_rule_test:
      - {alertname: BerthReclaimBlocked, eval_time: 14m, exp_alerts: []} # not for long yet
      - alertname: BerthReclaimBlocked
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: berth, queue: web, severity: warning}
            exp_annotations:
              summary: PodDisruptionBudgets block a reclaim.
              description: The budgets of queue web protect borrowed room that another queue is guaranteed.
              runbook: docs/reference/alerts.md#berthreclaimblocked
      - {alertname: BerthReclaimBlocked, eval_time: 21m, exp_alerts: []} # only the standby says so

  - name: pods block one maintenance that is near and one that is days away
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_maintenance_timestamp_seconds{job="berth", instance="a", node="near"}', values: 7200x60}
      - {series: 'berth_maintenance_timestamp_seconds{job="berth", instance="b", node="near"}', values: 7200x60}
      - {series: 'berth_maintenance_timestamp_seconds{job="berth", instance="a", node="far"}', values: 300000x60}
      - {series: 'berth_maintenance_blocked_pods{job="berth", instance="a", node="near", cause="Budget"}', values: 2x9 stale}
      - {series: 'berth_maintenance_blocked_pods{job="berth", instance="b", node="near", cause="Budget"}', values: 2x60}
      - {series: 'berth_maintenance_blocked_pods{job="berth", instance="a", node="far", cause="Budget"}', values: 1x60}
      - {series: 'berth_maintenance_invalid_nodes{job="berth", instance="a"}', values: 1x9 0x20}
    alert_rule_test:
      - {alertname: BerthNodeWillNotBeEmpty, eval_time: 1m, exp_alerts: []} # not for long yet
      - alertname: BerthNodeWillNotBeEmpty
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: berth, node: near, cause: Budget, severity: warning}
            exp_annotations:
              summary: A node will not be empty in time for its maintenance.
              description: Pods will stay too long on node near, 2 at present. The cause is Budget.
              runbook: docs/reference/alerts.md#berthnodewillnotbeempty
      - {alertname: BerthNodeWillNotBeEmpty, eval_time: 12m, exp_alerts: []} # only the standby says so
      - alertname: BerthMaintenanceTimeInvalid
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: berth, severity: warning}
            exp_annotations:
              summary: Berth cannot read a node's maintenance time.
              description: Nodes have a berth.dev/maintenance-at that is ignored, 1 at present.
              runbook: docs/reference/alerts.md#berthmaintenancetimeinvalid
      - {alertname: BerthMaintenanceTimeInvalid, eval_time: 12m, exp_alerts: []} # corrected

  - name: a sixth of the pods is evicted every ten minutes
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_evictions_total{job="berth", instance="a", queue="web", reason="Reclaim"}', values: 0+5x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="a", queue="web"}', values: 300x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="b", queue="web"}', values: 300x60}
    alert_rule_test:
      - {alertname: BerthEvictionStorm, eval_time: 15m, exp_alerts: []} # not for long yet
      - alertname: BerthEvictionStorm
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: berth, severity: critical}
            exp_annotations:
              summary: Berth keeps evicting pods.
              description: Berth evicted 50 pods in the last ten minutes, and the evictions are not settling.
              runbook: docs/reference/alerts.md#berthevictionstorm

  - name: one large reclaim
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_evictions_total{job="berth", instance="a", queue="web", reason="Reclaim"}', values: 0x4 200x55}
      - {series: 'berth_queue_bound_pods{job="berth", instance="a", queue="web"}', values: 300x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="b", queue="web"}', values: 300x60}
    alert_rule_test:
      - {alertname: BerthEvictionStorm, eval_time: 14m, exp_alerts: []} # not for long yet
      - {alertname: BerthEvictionStorm, eval_time: 21m, exp_alerts: []} # it has settled

  - name: steady evictions on a large cluster
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_evictions_total{job="berth", instance="a", queue="web", reason="Reclaim"}', values: 0+5x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="a", queue="web"}', values: 3000x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="b", queue="web"}', values: 3000x60}
    alert_rule_test:
      - {alertname: BerthEvictionStorm, eval_time: 30m, exp_alerts: []} # under a tenth of the pods

  - name: steady evictions on a small cluster
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_evictions_total{job="berth", instance="a", queue="web", reason="Reclaim"}', values: 0+1x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="a", queue="web"}', values: 10x60}
      - {series: 'berth_queue_bound_pods{job="berth", instance="b", queue="web"}', values: 10x60}
    alert_rule_test:
      - {alertname: BerthEvictionStorm, eval_time: 30m, exp_alerts: []} # under twenty pods

  - name: room is taken once, and later again and again
    interval: 1m
    input_series:
      - {series: 'berth_leader{job="berth", instance="a"}', values: 1x60}
      - {series: 'berth_leader{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_holds_lost_total{job="berth", instance="a", cause="room_taken"}', values: 0x4 1x25 2+1x9 11x20}
      - {series: 'berth_holds_lost_total{job="berth", instance="a", cause="node_changed"}', values: 0+1x60}
      - {series: 'berth_holds_lost_total{job="berth", instance="b", cause="room_taken"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: BerthRoomTaken, eval_time: 30m, exp_alerts: []} # once, by the leader's count
      - alertname: BerthRoomTaken
        eval_time: 45m
        exp_alerts:
          - exp_labels: {job: berth, severity: warning}
            exp_annotations:
              summary: Another scheduler's pods take room that Berth holds.
              description: Unmanaged pods took held room 10 times in half an hour. Pods may have been evicted for nothing.
              runbook: docs/reference/alerts.md#berthroomtaken

  - name: the planner fails once, and another install's fails all the time
    interval: 1m
    input_series:
      - {series: 'berth_planner_faults_total{job="berth", instance="a"}', values: 0x9 1x50}
      - {series: 'berth_planner_faults_total{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_planner_faults_total{job="other", instance="c"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: BerthPlannerFaults, eval_time: 9m, exp_alerts: []}
      - alertname: BerthPlannerFaults
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: berth, severity: warning}
            exp_annotations:
              summary: Berth's planner has met a defect of its own.
              description: The planner of berth has failed in the last half hour. The log has the stack trace.
              runbook: docs/reference/alerts.md#berthplannerfaults
      - {alertname: BerthPlannerFaults, eval_time: 45m, exp_alerts: []} # it has not failed since

  - name: the CRD of the records is missing for twenty minutes, and later a record is damaged
    interval: 1m
    input_series:
      - {series: 'berth_records_failing{job="berth", instance="a"}', values: 2x19 0x40}
      - {series: 'berth_records_unreadable{job="berth", instance="a"}', values: 0x39 1x20}
      - {series: 'berth_records_failing{job="berth", instance="b"}', values: 0x60}
      - {series: 'berth_records_unreadable{job="berth", instance="b"}', values: 0x60}
    alert_rule_test:
      - {alertname: BerthRecordsNotKept, eval_time: 9m, exp_alerts: []}
      - alertname: BerthRecordsNotKept
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: berth, severity: warning}
            exp_annotations:
              summary: Berth cannot store or read some of what it remembers.
              description: A restart of berth would lose usage, evictions or ages. berth status has the cause.
              runbook: docs/reference/alerts.md#berthrecordsnotkept
      - {alertname: BerthRecordsNotKept, eval_time: 30m, exp_alerts: []}
      - alertname: BerthRecordsNotKept
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: berth, severity: warning}
            exp_annotations:
              summary: Berth cannot store or read some of what it remembers.
              description: A restart of berth would lose usage, evictions or ages. berth status has the cause.
              runbook: docs/reference/alerts.md#berthrecordsnotkept

  - name: the webhook's certificate has ten days left on the standby, and kube-scheduler's has expired; both are renewed
    interval: 1m
    input_series:
      - {series: 'berth_certificate_expiration_timestamp_seconds{job="berth", instance="a", listener="webhook", certificate="serving"}', values: 9000000x60}
      - {series: 'berth_certificate_expiration_timestamp_seconds{job="berth", instance="b", listener="webhook", certificate="serving"}', values: 864900x29 9000000x30}
      - {series: 'berth_certificate_expiration_timestamp_seconds{job="berth", instance="a", listener="extender", certificate="client"}', values: 60x29 9000000x30}
      - {series: 'berth_certificate_expiration_timestamp_seconds{job="berth", instance="b", listener="extender", certificate="client"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'berth_certificate_expiration_timestamp_seconds{job="berth", instance="a", listener="api", certificate="serving"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - alertname: BerthCertificateExpiring
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: berth, listener: webhook, certificate: serving, severity: warning}
            exp_annotations:
              summary: A certificate of Berth's expires within two weeks.
              description: The serving certificate of the webhook listener expires in 10d 0h 0m 0s.
              runbook: docs/reference/alerts.md#berthcertificateexpiring
      - alertname: BerthCertificateOverdue
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: berth, listener: extender, certificate: client, severity: critical}
            exp_annotations:
              summary: A certificate of Berth's expires within a day, or has expired.
              description: Renew the client certificate of the extender listener now.
              runbook: docs/reference/alerts.md#berthcertificateoverdue
      - {alertname: BerthCertificateExpiring, eval_time: 31m, exp_alerts: []}
      - {alertname: BerthCertificateOverdue, eval_time: 31m, exp_alerts: []}
