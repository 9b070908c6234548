package dev.berth.core.whatif;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.plan.Lookup;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.whatif.Forecast.Warning;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The time limits of the pods that a proposal submits.
 *
 * @param horizon ends before any of them is ended, or its retry would pass for its start
 */
record SubmittedLimits(Duration horizon, List<Warning> warnings) {
  static SubmittedLimits of(Rehearsal rehearsal, List<Submission> submitted, Duration horizon) {
    ClusterState state = new Lookup(rehearsal.planner()).state();
    Instant now = rehearsal.timestamp();
    List<Duration> ends = new ArrayList<>(List.of(horizon));
    Set<Warning> warnings = new LinkedHashSet<>();
    for (Map.Entry<Submission.Id, List<PodInfo>> own :
        Submission.podsOf(submitted, rehearsal.pods()).entrySet()) {
      for (PodInfo info : own.getValue()) {
        Pod pod = state.pod(info.ref().uid());
        if (pod == null || !pod.hasUnit()) {
          continue;
        }
        TimeLimit limit = state.lifetimes().limitOf(pod);
        Instant end = state.lifetimes().endByLimit(pod, now);
        if (limit != null && end != null) {
          Submission.Id id = own.getKey();
          ends.add(
              Collections.max(List.of(Duration.ZERO, rehearsal.sinceStart(end).minusMillis(1))));
          warnings.add(
              new Warning(
                  "Workload",
                  id.namespace(),
                  id.name(),
                  "TimeLimit",
                  limit.describe() + ", and ends its pods then"));
        }
      }
    }
    return new SubmittedLimits(Collections.min(ends), List.copyOf(warnings));
  }
}
