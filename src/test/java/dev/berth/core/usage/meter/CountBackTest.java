package dev.berth.core.usage.meter;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.PodStatus.BindFailure;
import dev.berth.core.model.PodStatus.Gate;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A real planner starts after an hour without one. Pods of 60 GPUs make hours of minutes. */
class CountBackTest {
  private final PlannerRig rig = new PlannerRig();

  @BeforeEach
  void start() {
    rig.planner.putPartition(
        new PartitionSpec(
            "fast", START, LabelSelector.of("pool", "fast"), PartitionSpec.Mode.LENDABLE));
    rig.nodes(node("n1", "r1", gpus(600)), node("n2", "r1", gpus(600), "pool", "fast"));
  }

  @Test
  void aPodThatHasFinishedAndIsStillThereCountsUntilItsEnd() {
    finds(created("succeeded", 90), Phase.SUCCEEDED, "n1", 80, 20);
    finds(created("failed", 50), Phase.FAILED, "n1", 45, 15);
    finds(created("node-gone", 90), Phase.SUCCEEDED, "n9", 80, 50);
    finds(created("guest", 90), Phase.SUCCEEDED, "n2", 80, 55);

    assertThat(countedBack())
        .isEqualTo(
            Map.of(
                "default/succeeded", hours(40, 0),
                "default/failed", hours(30, 5),
                "default/node-gone", hours(10, 0),
                "fast/guest", hours(5, 0)));
  }

  @Test
  void oneThatEndedEarlierOrNeverRanOrIsNotManagedCountsForNothing() {
    finds(created("earlier", 90), Phase.SUCCEEDED, "n1", 80, 70);
    finds(created("rejected", 50), Phase.FAILED, "n1", 45, null);
    finds(created("unmanaged", 90).unmanaged(), Phase.SUCCEEDED, "n1", 80, 20);

    assertThat(countedBack()).isEmpty();
  }

  @Test
  void aPodThatPullsItsImageOrRunsInitContainersIsOnItsNode() {
    finds(created("downloads", 50), Phase.PENDING, "n1", 40, null);

    assertThat(countedBack()).isEqualTo(Map.of("default/downloads", hours(40, 10)));
  }

  @Test
  void aPodThatFellBackHadWaitedInThePartitionThatItAskedFor() {
    rig.planner.putQueue(
        queue("team", Resources.NONE, Resources.NONE)
            .with(
                new QueuePartitions(
                    List.of(new QueuePartitions.Share("fast", Map.of(), Map.of())), null)));
    PodFacts pod =
        created("team", 50)
            .label(Keys.PARTITION, "fast")
            .annotation(Keys.FALLBACK_PARTITIONS, "default");
    finds(pod, Phase.RUNNING, "n1", 40, null);

    assertThat(countedBack())
        .isEqualTo(Map.of("fast/team", hours(0, 10), "default/team", hours(40, 0)));
  }

  private static PodFacts created(String namespace, int minutesAgo) {
    return pod(namespace, gpus(60)).in(namespace).aged(60 * minutesAgo);
  }

  private void finds(PodFacts pod, Phase phase, String node, int takenAgo, Integer finishedAgo) {
    PodStatus status =
        new PodStatus(
            phase,
            node,
            null,
            false,
            false,
            phase == Phase.PENDING ? null : ago(takenAgo),
            null,
            null,
            Gate.NONE,
            false,
            BindFailure.NONE,
            null,
            ago(takenAgo),
            finishedAgo == null ? null : ago(finishedAgo),
            null);
    rig.planner.putPod(pod.info().withStatus(status));
  }

  /** By partition and namespace. */
  private Map<String, Hours> countedBack() {
    List<Observation> seen = new ArrayList<>();
    rig.planner.meter(seen::add);
    rig.plan();
    Map<String, Hours> hours = new HashMap<>();
    new CountBack(seen.get(0))
        .over(new Span(ago(60), START))
        .hours()
        .forEach((key, its) -> hours.put(key.partition() + "/" + key.namespace(), its));
    return hours;
  }

  private static Hours hours(double used, double waited) {
    return new Hours(0, used, 0, 0, waited, 0);
  }

  private static Instant ago(int minutes) {
    return START.minus(Duration.ofMinutes(minutes));
  }
}
