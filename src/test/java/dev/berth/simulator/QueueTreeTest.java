package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.deployment;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueTreeTest {
  private static final String GPU = "nvidia.com/gpu";

  private static Workload gpus(String queue, int count) {
    return deployment(queue, queue, count).gpus(1);
  }

  private static Simulation withGpus(int count, Queue... queues) {
    return cluster(Nodes.named("n", 1).cpu(100).gpus(count), queues);
  }

  private static List<Long> guarantees(Simulation simulation, String... queues) {
    simulation.runFor(MOMENT);
    return Stream.of(queues)
        .map(name -> simulation.view().queue(name).guarantee().get(GPU))
        .toList();
  }

  private static List<Integer> running(Simulation simulation, Workload... workloads) {
    simulation.runFor(ofMinutes(10)).runUntilQuiet();
    return Stream.of(workloads).map(each -> simulation.view().running(each).size()).toList();
  }

  @Test
  void weightsSplitWhatQuantitiesAndSharesLeaveAndFollowTheCluster() {
    Simulation simulation =
        withGpus(
            200,
            Queue.named("ml").guaranteePercent(GPU, 50),
            owedGpus("fixed", 15).under("ml"),
            Queue.named("quarter").guaranteePercent(GPU, 25).under("ml"),
            Queue.named("one").guaranteeWeight(GPU, 1).under("ml"),
            Queue.named("two").guaranteeWeight(GPU, 2).under("ml"));

    assertThat(guarantees(simulation, "ml", "fixed", "quarter", "one", "two"))
        .containsExactly(100L, 15L, 25L, 20L, 40L);
    simulation.add(Nodes.named("more", 1).gpus(40));
    assertThat(guarantees(simulation, "ml", "fixed", "quarter", "one", "two"))
        .containsExactly(120L, 15L, 30L, 25L, 50L);
  }

  @Test
  void aParentThatNamesNoGuaranteeHasItsChildrens() {
    Simulation simulation =
        withGpus(
            100,
            Queue.named("group").maxPercent(GPU, 80),
            owedGpus("a", 10).under("group").maxPercent(GPU, 50),
            Queue.named("b").guaranteeWeight(GPU, 1).under("group"),
            Queue.named("outside").guaranteeWeight(GPU, 2));

    assertThat(guarantees(simulation, "group", "a", "b", "outside"))
        .containsExactly(40L, 10L, 30L, 60L);
    assertThat(simulation.view().queue("a").max()).containsEntry(GPU, 40L);
  }

  @Test
  void aShareOfAMissingParentOrOfARingIsNothing() {
    Simulation simulation =
        withGpus(
            100,
            Queue.named("orphan").guaranteePercent(GPU, 50).under("late"),
            owedGpus("hen", 4).under("egg"),
            Queue.named("egg").guaranteeWeight(GPU, 1).under("hen"));

    assertThat(guarantees(simulation, "orphan", "hen", "egg")).containsExactly(0L, 4L, 0L);
    assertThat(guarantees(simulation.apply(owedGpus("late", 20)), "orphan")).containsExactly(10L);
  }

  @Test
  void childrenThatArePromisedMoreThanTheirParentHasAreWarned() {
    Simulation simulation =
        withGpus(
            100,
            owedGpus("ml", 10),
            owedGpus("a", 6).under("ml"),
            Queue.named("b").guaranteePercent(GPU, 50).under("ml"));

    assertThat(simulation.runFor(MOMENT).view().queue("a").oversubscribed())
        .containsExactly(
            "guarantees of nvidia.com/gpu add up to 11, but the guarantee of their parent ml is 10");
    assertThat(simulation.view().queue("ml").oversubscribed()).isEmpty();
  }

  @Test
  void idleShareGoesToASiblingFirst() {
    Workload outsider = gpus("outsider", 8);
    Workload sibling = gpus("sibling", 8);
    Simulation simulation =
        withGpus(
            8,
            owedGpus("ml", 6),
            owedGpus("idle", 5).under("ml"),
            owedGpus("sibling", 1).under("ml"),
            owedGpus("outsider", 2));

    simulation.submit(outsider).runFor(MOMENT).submit(sibling);

    assertThat(running(simulation, sibling, outsider)).containsExactly(6, 2);
    assertThat(simulation.view().decisions())
        .filteredOn(it -> it.outcome() == Outcome.EVICTED && it.reason() == Reason.FAIR_SHARE)
        .extracting(it -> it.grounds().summary())
        .isNotEmpty()
        .allSatisfy(text -> assertThat(text).contains("queue ml used", "queue outsider used"));
  }

  @Test
  void aMaximumHoldsAtEveryAncestorAndFollowsAQueueThatMoves() {
    Workload first = gpus("a", 4);
    Workload second = gpus("b", 4);
    Simulation simulation =
        withGpus(
            8,
            Queue.named("company").max(GPU, 5),
            Queue.named("ml").under("company"),
            Queue.named("a").under("ml"),
            Queue.named("b").under("company"));

    simulation.submit(first).runFor(MOMENT).submit(second).runFor(MOMENT);
    assertThat(simulation.view().running(second)).hasSize(1);
    assertThat(simulation.view().reasons(second)).isSubsetOf(Reason.AT_MAXIMUM, Reason.MIN_RUNTIME);

    simulation.apply(Queue.named("ml"));
    assertThat(running(simulation, first, second)).containsExactly(4, 4);
    assertThat(simulation.view().queue("company").usage().get(GPU)).isEqualTo(4);
  }

  @Test
  void aChildReclaimsFromItsSiblingUnderAParentAtItsMaximum() {
    Workload borrower = gpus("a", 4);
    Workload owner = gpus("b", 2);
    Workload outsider = gpus("outsider", 2);
    Simulation simulation =
        withGpus(
            8,
            owedGpus("ml", 4).max(GPU, 4),
            owedGpus("a", 2).under("ml"),
            owedGpus("b", 2).under("ml"));

    simulation.submit(borrower).submit(outsider).runFor(MOMENT).submit(owner);

    assertThat(running(simulation, borrower, owner, outsider)).containsExactly(2, 2, 2);
    assertThat(simulation.view().evictions()).hasSize(2);
  }

  @Test
  void aCousinIsSafeWhileItsParentIsNotBorrowing() {
    Workload cousin = gpus("cousin", 6);
    Workload owner = gpus("owner", 4).priority(100);
    Simulation simulation =
        withGpus(
            6,
            owedGpus("north", 4),
            owedGpus("cousin", 1).under("north"),
            owedGpus("south", 2),
            owedGpus("owner", 2).under("south"));

    simulation.submit(cousin).runFor(MOMENT).submit(owner);

    assertThat(running(simulation, cousin, owner)).containsExactly(4, 2);
  }

  @Test
  void aPodWhoseQueueIsAParentWaitsUntilItIsALeaf() {
    Workload pods = gpus("ml", 1);
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named("n", 1).gpus(1))
            .apply(Queue.named("ml"))
            .apply(Queue.named("team").under("ml"));

    simulation.submit(pods).runFor(MOMENT);
    assertThat(simulation.view().reasons(pods)).containsExactly(Reason.QUEUE_IS_PARENT);

    simulation.removeQueue("team").runFor(MOMENT);
    assertThat(simulation.view().queue("ml").boundPods()).isEqualTo(1);
  }

  /** What each of two queues gets of nodes that arrive while both wait. */
  private static List<Integer> shareOut(Policy.Order order, Queue small, Queue large, int count) {
    Policy usual = Policy.DEFAULT;
    Workload first = gpus("small", count);
    Workload second = gpus("large", count);
    Simulation simulation =
        cluster(Nodes.named("plain", 1), small, large)
            .apply(
                new Policy(
                    order,
                    usual.placement(),
                    usual.gangTimeout(),
                    Policy.Mode.DISABLED,
                    usual.times(),
                    usual.topology()));
    simulation.submit(first).submit(second).runFor(MOMENT);
    return running(simulation.add(Nodes.named("n", 1).cpu(100).gpus(count)), first, second);
  }

  @Test
  void utilizationLendsInProportionToTheGuarantees() {
    assertThat(shareOut(Policy.Order.UTILIZATION, owedGpus("small", 1), owedGpus("large", 3), 12))
        .containsExactly(3, 9);
    assertThat(shareOut(Policy.Order.GUARANTEE, owedGpus("small", 1), owedGpus("large", 3), 12))
        .containsExactly(5, 7);
  }

  @Test
  void aQueuesPriorityWinsWhatIsIdleButNoGuarantee() {
    for (Policy.Order order : Policy.Order.values()) {
      assertThat(shareOut(order, owedGpus("small", 1).priority(1), owedGpus("large", 3), 12))
          .as("under %s", order)
          .containsExactly(9, 3);
    }
  }

  @Test
  void everyPromiseHoldsInRandomTrees() {
    List<View> runs =
        // In 78 a backfilling unit starves beside a higher one; in 93 an asker meets a starting
        // gang.
        LongStream.concat(LongStream.range(0, 18), LongStream.of(78, 93))
            .mapToObj(
                seed ->
                    RandomCluster.play(
                        seed, Set.of(RandomCluster.Extra.TREE), RandomCluster.Feature.GUARANTEES))
            .toList();

    assertThat(runs.stream().filter(run -> !run.evictions().isEmpty())).hasSizeGreaterThan(5);
  }
}
