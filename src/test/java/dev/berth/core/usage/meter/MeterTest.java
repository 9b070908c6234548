package dev.berth.core.usage.meter;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageQuery.By;
import dev.berth.core.usage.UsageReport.Row;
import dev.berth.core.usage.UsageSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A real planner on one node of 32 GPUs. Hours are entitled, borrowed, lent, lost, waited,
 * guaranteed.
 */
class MeterTest {
  private final PlannerRig rig = new PlannerRig();
  private final List<Totals> totals = new ArrayList<>();
  private final List<Observation> observations = new ArrayList<>();
  private final Meter meter = new Meter(Facts.START, totals::add);
  private Instant now = Facts.START;

  @BeforeEach
  void start() {
    rig.planner.meter(
        seen -> {
          observations.add(seen);
          meter.take(seen);
        });
    rig.nodes(node("n1", "r1", gpus(32).plus(cpus(64))));
  }

  @Test
  void theManualsExample() {
    declare(team("vision", 8).withNamespaces(List.of("train", "tune")), team("speech", 12));
    declare(team("search", 4));
    Facts.PodFacts big = pod("big", gpus(15)).in("train").on("n1");
    rig.add(big, pod("small", gpus(5)).in("tune").on("n1"));
    pass(3);
    rig.planner.removePod(big.info().ref());
    pass(2);

    assertThat(hours(By.QUEUE, GPU))
        .isEqualTo(
            Map.of(
                "vision", new Hours(34, 36, 0, 0, 0, 40),
                "speech", new Hours(0, 0, 9, 0, 0, 60),
                "search", new Hours(0, 0, 3, 0, 0, 20)));
    assertThat(hours(By.NAMESPACE, GPU))
        .isEqualTo(
            Map.of("train", new Hours(18, 27, 0, 0, 0, 0), "tune", new Hours(16, 9, 0, 0, 0, 0)));
    assertThat(hours(By.PARTITION, GPU))
        .isEqualTo(Map.of("default", new Hours(34, 36, 12, 0, 0, 120)));
  }

  @Test
  void coresAndGibibytesAreTheUnits() {
    Resources requests = Resources.of(Map.of("cpu", 1500L, "memory", 512L << 20));
    rig.add(pod("a", requests).on("n1"));
    pass(2);

    assertThat(hours(By.QUEUE, "cpu").get("default").borrowed()).isEqualTo(3);
    assertThat(hours(By.QUEUE, "memory").get("default").borrowed()).isEqualTo(1);
  }

  @Test
  void aPodWaitsUntilItIsBoundEvenWithAHoldAndUsesItsRoomUntilItHasGone() {
    PodInfo pod = pod("a", gpus(4)).info();
    put(pod);
    assertThat(rig.nodeOf("a")).isEqualTo("n1");
    pass(1);
    PodStatus running = PodStatus.running("n1", now);
    put(pod.withStatus(running));
    pass(2);
    put(pod.withStatus(running.deletedBy(now.plus(Duration.ofHours(2)))));
    pass(1);
    rig.planner.removePod(pod.ref());
    pass(5);

    assertThat(hours(By.NAMESPACE, GPU)).isEqualTo(Map.of("team", new Hours(0, 12, 0, 0, 4, 0)));
  }

  @Test
  void anEvictedPodLosesItsWholeRunOnceAndOneThatFinishesDuringItsNoticeLosesNothing() {
    PodStatus marked =
        PodStatus.running("n1", now).marked(new EvictionMark("another", now.plusSeconds(60)));
    PodInfo evicted = pod("a", gpus(4)).in("evicted").info().withStatus(marked);
    PodInfo done = pod("b", gpus(4)).in("done").info().withStatus(marked);
    put(evicted);
    put(done);
    pass(3);
    put(evicted.withStatus(marked.deletedBy(now)));
    put(done.withStatus(ended(marked, PodStatus.Phase.SUCCEEDED)));
    pass(1);
    put(evicted.withStatus(marked.deletedBy(now)).withLabel("a", "change"));
    put(evicted.withStatus(ended(marked.deletedBy(now), PodStatus.Phase.FAILED)));
    rig.planner.removePod(evicted.ref());
    rig.planner.removePod(done.ref());
    pass(1);

    assertThat(hours(By.NAMESPACE, GPU))
        .isEqualTo(
            Map.of("evicted", new Hours(0, 16, 0, 12, 0, 0), "done", new Hours(0, 12, 0, 0, 0, 0)));
  }

  @Test
  void aVictimWithNoGracePeriodIsALossAndOneThatWasFoundTerminatingIsNot() {
    PodStatus marked =
        PodStatus.running("n1", now.minusSeconds(3600)).marked(new EvictionMark("another", now));
    PodInfo sudden = pod("a", gpus(4)).info().withStatus(marked);
    PodInfo found = pod("b", gpus(1)).info().withStatus(marked.deletedBy(now.plusSeconds(30)));
    put(sudden);
    put(found);
    rig.planner.removePod(sudden.ref());
    rig.planner.removePod(found.ref());
    pass(1);

    assertThat(hours(By.NAMESPACE, GPU)).isEqualTo(Map.of("team", new Hours(0, 0, 0, 4, 0, 0)));
  }

  @Test
  void aCopyOfThePlannerCountsNothing() {
    rig.add(pod("a", gpus(4)).on("n1"));
    observations.clear();

    Planner copy =
        Copying.atOnce(rig.planner, 10).orElseThrow().newPlanner(() -> now, new FakeOutbox());
    copy.putPod(pod("b", gpus(4)).on("n1").info());
    copy.plan(() -> {});
    rig.plan();

    assertThat(observations).isEmpty();
  }

  @Test
  void aParentSumsTheChildrenThatItHadAtTheTimeAndADeletedQueueKeepsItsPast() {
    QueueSpec lab = team("lab", 4);
    declare(team("east", 10), team("west", 10), lab.with(new Position("east", 0)));
    rig.add(pod("a", gpus(4)).in("lab").on("n1"));
    pass(0.5);
    declare(lab.with(new Position("west", 0)));
    pass(0.25);
    rig.planner.removeQueue("lab");
    pass(0.25);

    assertThat(hours(By.QUEUE, GPU))
        .isEqualTo(
            Map.of(
                "east", new Hours(2, 0, 0, 0, 0, 10),
                "west", new Hours(1, 0, 0, 0, 0, 10),
                "lab", new Hours(3, 0, 0, 0, 0, 3),
                "default", new Hours(0, 1, 0, 0, 0, 0)));
    assertThat(rows(By.QUEUE))
        .filteredOn(row -> !row.leaf())
        .extracting(Row::name)
        .containsExactly("east", "west");
  }

  @Test
  void aGuestBorrowsInThePartitionWhereItRunsAndFollowsItsNode() {
    declare(team("team", 8));
    rig.planner.putPartition(
        new PartitionSpec(
            "fast", now, LabelSelector.of("pool", "fast"), PartitionSpec.Mode.LENDABLE));
    rig.nodes(node("n2", "r1", gpus(8), "pool", "fast")).add(pod("a", gpus(2)).on("n2"));
    pass(1);
    rig.nodes(node("n2", "r1", gpus(8)));
    pass(2);

    assertThat(hours(By.PARTITION, GPU))
        .isEqualTo(
            Map.of("fast", new Hours(0, 2, 0, 0, 0, 0), "default", new Hours(4, 0, 0, 0, 0, 24)));
  }

  @Test
  void aPodWithFallbacksWaitsInThePartitionThatItAsksForAndRunsInTheOneThatItGets() {
    rig.planner.putPartition(
        new PartitionSpec(
            "fast", now, LabelSelector.of("pool", "fast"), PartitionSpec.Mode.EXCLUSIVE));
    declare(
        queue("team", Resources.NONE, Resources.NONE)
            .with(
                new QueuePartitions(
                    List.of(new QueuePartitions.Share("fast", Map.of(), Map.of())), null)));
    rig.nodes(node("n2", "r1", gpus(2), "pool", "fast"));
    PodInfo pod =
        pod("a", gpus(4))
            .label(Keys.PARTITION, "fast")
            .annotation(Keys.FALLBACK_PARTITIONS, "default")
            .info();
    put(pod);
    assertThat(rig.nodeOf("a")).isEqualTo("n1");
    pass(1);
    put(pod.withStatus(PodStatus.running("n1", now)));
    pass(2);

    assertThat(hours(By.PARTITION, GPU))
        .isEqualTo(
            Map.of("fast", new Hours(0, 0, 0, 0, 4, 0), "default", new Hours(0, 8, 0, 0, 0, 0)));
  }

  @Test
  void otherSchedulersPodsAndThoseThatOnlyAVerbHasShownCountForNothing() {
    rig.add(pod("other", gpus(4)).unmanaged().on("n1"));
    assertThat(rig.planner.filter(pod("ghost", gpus(1)).info(), List.of("n1")).passed()).hasSize(1);
    pass(1);

    assertThat(rows(By.NAMESPACE)).isEmpty();
  }

  @Test
  void absurdRequestsDoNotDisturbAnotherQueue() {
    declare(team("team", 8));
    Resources absurd = gpus(Long.MAX_VALUE);
    rig.add(pod("a", gpus(4)).on("n1")).addEach(4, i -> pod("huge" + i, absurd).in("rude"));
    pass(1);

    assertThat(hours(By.QUEUE, GPU).get("team")).isEqualTo(new Hours(4, 0, 0, 0, 0, 8));
    assertThat(hours(By.QUEUE, GPU).get("default").waited()).isEqualTo(4 * Math.pow(2, 45));
  }

  @Test
  void aPassReportsOnlyThePodsThatChangedWhateverItsSearchesTried() {
    declare(team("owner", 32));
    rig.addEach(32, i -> pod("borrower" + i, gpus(1)).on("n1"));
    observations.clear();

    rig.add(pod("asker", gpus(8)).in("owner")).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).hasSize(8);
    assertThat(observations).singleElement().satisfies(it -> assertThat(it.pods()).hasSize(1));
  }

  @Test
  void aClockThatGoesBackCountsNoTimeTwice() {
    rig.add(pod("a", gpus(1)).on("n1"));
    pass(2);
    meter.cut(now);
    meter.cut(now.minus(Duration.ofHours(1)));
    pass(1);

    assertThat(hours(By.QUEUE, GPU).get("default").borrowed()).isEqualTo(3);
    assertThat(totals).hasSize(3);
  }

  private static PodStatus ended(PodStatus it, PodStatus.Phase phase) {
    return new PodStatus(
        phase, it.node(), null, false, false, it.runningSince(), it.deletionDeadline(), it.mark());
  }

  private static QueueSpec team(String name, int guaranteed) {
    return queue(name, gpus(guaranteed), Resources.NONE);
  }

  private void declare(QueueSpec... queues) {
    List.of(queues).forEach(rig.planner::putQueue);
    rig.plan();
  }

  private void put(PodInfo pod) {
    rig.planner.putPod(pod);
    rig.plan();
  }

  private void pass(double hours) {
    Duration time = Duration.ofSeconds((long) (hours * 3600));
    rig.plan().after(time);
    now = now.plus(time);
  }

  private List<Row> rows(By by) {
    meter.cut(now);
    UsageSource source =
        (period, reader) -> {
          totals.forEach(it -> reader.accept(new Sheet(it.counted(), it.measured(), it.hours())));
          return new UsageSource.Reading(period, List.of());
        };
    return source.report(new UsageQuery(new Span(Facts.START, now), by)).rows();
  }

  private Map<String, Hours> hours(By by, String resource) {
    return rows(by).stream()
        .filter(row -> row.resource().equals(resource))
        .collect(Collectors.toMap(Row::name, Row::hours));
  }
}
