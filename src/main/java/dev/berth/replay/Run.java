package dev.berth.replay;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What becomes of one job in one replay. */
final class Run {
  static final Duration GRACE = Duration.ofSeconds(30);
  static final String KIND = "Job";

  final Job job;
  final String name;
  final Map<PodRef, PodInfo> pods = new LinkedHashMap<>(2);
  private final PodSpec spec;
  boolean declaresRuntime;
  int attempts;
  int boundPods;
  boolean running;
  boolean finished;
  long remainingSeconds;
  // When it last began to wait or to run.
  long sinceSeconds;
  long waitedSeconds;
  long lostSeconds;
  int racks;

  Run(int index, Job job, boolean heedsPriority) {
    this.job = job;
    // Jobs of one second rank by name.
    name = "job-" + (10_000_000 + index);
    spec =
        new PodSpec(
            job.perPod(),
            heedsPriority ? job.priority() : 0,
            true,
            GRACE,
            List.of(),
            Constraints.NONE);
    remainingSeconds = job.durationSeconds();
  }

  List<PodInfo> newPods(Instant now) {
    attempts++;
    boundPods = 0;
    Map<String, String> annotations = new TreeMap<>();
    if (job.pods() > 1) {
      annotations.put(Keys.MIN_PODS, Integer.toString(job.pods()));
    }
    if (declaresRuntime) {
      annotations.put(Keys.EXPECTED_RUNTIME, remainingSeconds + "s");
    }
    for (int i = 0; i < job.pods(); i++) {
      String pod = name + "-" + attempts + "-" + i;
      PodRef ref = new PodRef(job.namespace(), pod, pod);
      pods.put(
          ref,
          new PodInfo(
              ref,
              true,
              now,
              Map.of(),
              annotations,
              new Owner(KIND, name, name),
              spec,
              PodStatus.NEW));
    }
    return List.copyOf(pods.values());
  }
}
