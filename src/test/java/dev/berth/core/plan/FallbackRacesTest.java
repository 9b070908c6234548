package dev.berth.core.plan;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.amounts;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueuePartitions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The default partition is full, and two queues are each owed half of the fallback. */
class FallbackRacesTest {
  private final PlannerRig rig = new PlannerRig();
  private final PodFacts asker = pod("asker", gpus(2)).in("lab");

  @BeforeEach
  void declare() {
    rig.planner.putPartition(
        new PartitionSpec(
            "pool", START, LabelSelector.of("pool", "x"), PartitionSpec.Mode.EXCLUSIVE));
    QueuePartitions half =
        new QueuePartitions(
            List.of(new QueuePartitions.Share("pool", amounts(gpus(2)), Map.of())),
            null,
            List.of("pool"));
    rig.planner.putQueue(queue("lab", Resources.NONE, Resources.NONE).with(half));
    rig.planner.putQueue(queue("web", Resources.NONE, Resources.NONE).with(half));
    rig.nodes(
            node("plain", "r", gpus(2)),
            node("a", "r", gpus(2), "pool", "x"),
            node("b", "r", gpus(2), "pool", "x"))
        .add(pod("first", gpus(2)).in("lab").on("plain"));
  }

  @Test
  void aPodWhoseNodeLeavesTheFallbackAsItIsBoundIsChargedWhereItRuns() {
    String node = rig.add(asker).nodeOf("asker");
    rig.planner.filter(asker.info(), List.of(node));
    rig.nodes(node(node, "r", gpus(2)));

    rig.add(asker.on(node));

    assertThat(usageIn("pool")).isZero();
    assertThat(usageIn(PartitionSpec.DEFAULT)).isEqualTo(4);
  }

  /** Each vain try can bring about another pass, so without a bound they might never end. */
  @Test
  void afterManyVainTriesAUnitFallsBackInTheNextReview() {
    PodFacts inTheWay = pod("on-a", gpus(1)).in("web").on("a");
    rig.add(inTheWay, pod("on-b", gpus(1)).in("web").on("b"), asker);
    for (int i = 0; i < 20; i++) {
      PodFacts brief = pod("brief-" + i, cpus(0)).in("web").on("plain");
      rig.add(brief).planner.removePod(brief.info().ref());
      rig.plan();
    }

    rig.planner.removePod(inTheWay.info().ref());

    assertThat(rig.plan().nodesOf("asker")).isEmpty();
    assertThat(rig.after(Duration.ofSeconds(1)).nodeOf("asker")).isEqualTo("a");
  }

  private long usageIn(String partition) {
    return rig.planner.queueReports(partition).stream()
        .filter(report -> report.name().equals("lab"))
        .mapToLong(report -> report.usage().get(GPU))
        .sum();
  }
}
