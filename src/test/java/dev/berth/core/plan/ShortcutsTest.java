package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.CrowdedCluster.Entry;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.PlanSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The work that the planner keeps or skips, against doing all of it, on seeded clusters. */
class ShortcutsTest {
  private static final int SEEDS = Integer.getInteger("berth.clusters", 300);

  @Test
  void theKeptRankIsTheRankFromNothing() {
    afterEachChange(
        cluster -> {
          Assembly parts = cluster.rig.planner.parts();
          cluster.rank();
          List<String> kept = describe(parts.ranking);
          Ranking fresh = new Ranking(parts.state, parts.queues);
          fresh.refresh(() -> {});

          assertThat(kept).hasSize(cluster.pods.size()).isEqualTo(describe(fresh));
        });
  }

  @Test
  void noPodIsLeftWaitingThatAllowedVictimsWouldMakeRoomFor() {
    afterEachChange(
        cluster -> {
          cluster.rank();
          for (Entry asker : cluster.where(pod -> pod.node() == null)) {
            for (String node : cluster.nodes) {
              assertThat(cluster.freeOn(node) + mostFreed(cluster, asker, node))
                  .as("room on %s for %s", node, asker.name())
                  .isLessThan(asker.cores());
            }
          }
        });
  }

  @Test
  void aBatchThatIsPlacedWithoutARankLeavesNoHigherPodWaitingForALowerOne() {
    for (int seed = 0; seed < SEEDS; seed++) {
      CrowdedCluster cluster = new CrowdedCluster(seed, 2);
      for (int batch = 0; batch < 3; batch++) {
        List<Entry> added =
            IntStream.range(0, 3)
                .mapToObj(unused -> cluster.submit(PodFacts::neverEvicts))
                .toList();
        cluster.rig.plan();
        assertOnlyHigherHoldsKeepOut(added, cluster, seed);
      }
      // An earlier pod whose rank a later batch has raised gets its turn at the next review.
      cluster.rig.after(Duration.ofSeconds(1));
      assertOnlyHigherHoldsKeepOut(cluster.where(pod -> true), cluster, seed);
    }
  }

  @Test
  void aLargeClusterGivesFreedRoomToEachPodThatFitsInTheOrderOfTheLastRank() {
    for (int seed = 0; seed < SEEDS / 10; seed++) {
      CrowdedCluster cluster = new CrowdedCluster(seed, 3);
      PodFacts blocker = pod("blocker", cpus(CrowdedCluster.NODE_CORES)).unmanaged().on("n0");
      cluster
          .rig
          .add(blocker)
          .addEach(5_000, i -> pod("far" + i, Resources.NONE).unmanaged().on("far"));
      IntStream.range(0, 25).forEach(unused -> cluster.submit(PodFacts::neverEvicts));
      cluster.settle();
      cluster.submit(pod -> pod.neverEvicts().selecting("no", "node"));
      cluster.rig.after(Duration.ofSeconds(2));
      cluster.rank();
      List<String> expected = new ArrayList<>();
      int free = CrowdedCluster.NODE_CORES;
      for (Entry pod :
          cluster.where(it -> it.node() == null && cluster.unitOf(it).leftOut() == null).stream()
              .sorted(Comparator.comparingInt(it -> cluster.unitOf(it).rank()))
              .toList()) {
        if (pod.cores() <= free) {
          free -= pod.cores();
          expected.add(pod.name());
        }
      }

      cluster.rig.planner.removePod(blocker.info().ref());

      assertThat(cluster.rig.plan().planner.snapshot().holds().keySet())
          .as("seed %d", seed)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void theOneNodeThatPassesOfALargeSampleIsTheOneThatPrioritizeWouldPutOnTop() {
    int passedOffTheHeldNode = 0;
    for (int seed = 0; seed < SEEDS / 3; seed++) {
      CrowdedCluster cluster = new CrowdedCluster(seed, 200);
      cluster.nodes.forEach(node -> cluster.bind(cluster.submit(pod -> pod), node));
      String placement = List.of("Proximity", "Spread", "ProximityMinimum").get(seed % 3);
      Entry pod = cluster.submit(it -> it.annotation(Keys.PLACEMENT, placement));
      String held = cluster.rig.plan().nodeOf(pod.name());
      List<String> offered = new ArrayList<>(cluster.nodes);
      offered.removeIf(node -> cluster.freeOn(node) < pod.cores());
      Collections.shuffle(offered, cluster.random);
      List<String> sample = offered.subList(0, 100);
      int[] scores = cluster.rig.planner.prioritize(pod.facts().info(), sample);

      assertThat(cluster.rig.planner.filter(pod.facts().info(), sample).passed())
          .as("seed %d", seed)
          .hasSize(1)
          .allMatch(node -> scores[sample.indexOf(node)] == 10);
      passedOffTheHeldNode += sample.contains(held) ? 0 : 1;
    }
    assertThat(passedOffTheHeldNode).isPositive();
  }

  private static void afterEachChange(Consumer<CrowdedCluster> check) {
    for (int seed = 0; seed < SEEDS; seed++) {
      CrowdedCluster cluster = new CrowdedCluster(seed, 3);
      for (int step = 0; step < 25; step++) {
        List<String> names = List.copyOf(cluster.pods.keySet());
        int change = cluster.random.nextInt(10);
        if (change == 0) {
          cluster.guarantee(cluster.anyQueue());
        } else if (change < 3 && !names.isEmpty()) {
          cluster.delete(names.get(cluster.random.nextInt(names.size())));
        } else {
          cluster.submit(pod -> pod);
        }
        cluster.settle();
        try {
          check.accept(cluster);
        } catch (AssertionError failure) {
          throw new AssertionError("seed %d, step %d: %s".formatted(seed, step, cluster), failure);
        }
      }
    }
  }

  private static void assertOnlyHigherHoldsKeepOut(
      List<Entry> pods, CrowdedCluster cluster, int seed) {
    Map<String, PlanSnapshot.HoldView> holds = cluster.rig.planner.snapshot().holds();
    cluster.rank();
    for (Entry refused : pods.stream().filter(pod -> !holds.containsKey(pod.name())).toList()) {
      for (String node : cluster.nodes) {
        int heldAbove =
            cluster.coresWhere(
                pod ->
                    holds.containsKey(pod.name())
                        && holds.get(pod.name()).node().equals(node)
                        && cluster.unitOf(pod).rank() < cluster.unitOf(refused).rank());
        assertThat(heldAbove + refused.cores())
            .as("seed %d: %s on %s, in %s", seed, refused.name(), node, cluster)
            .isGreaterThan(CrowdedCluster.NODE_CORES);
      }
    }
  }

  private static List<String> describe(Ranking ranking) {
    return ranking.units().stream()
        .map(unit -> unit.pods().get(0).ref().name() + (unit.isEntitled() ? " entitled" : ""))
        .toList();
  }

  /** Each victim of another queue changes what is fair for a borrower, so only one is counted. */
  private static int mostFreed(CrowdedCluster cluster, Entry asker, String node) {
    int askersExcess = excessOf(cluster, asker) + asker.cores();
    int freed = 0;
    int fromOneBorrower = 0;
    for (Entry victim : cluster.where(pod -> node.equals(pod.node()))) {
      int excess = excessOf(cluster, victim);
      if (cluster.unitOf(victim).rank() < cluster.unitOf(asker).rank()) {
        continue;
      }
      if (victim.queue().equals(asker.queue())) {
        freed += victim.priority() < asker.priority() ? victim.cores() : 0;
      } else if (!cluster.unitOf(victim).isEntitled() && excess > 0) {
        if (askersExcess <= 0) {
          freed += victim.cores();
        } else if (excess > askersExcess && excess >= victim.cores()) {
          fromOneBorrower = Math.max(fromOneBorrower, victim.cores());
        }
      }
    }
    return freed + fromOneBorrower;
  }

  private static int excessOf(CrowdedCluster cluster, Entry pod) {
    return cluster.usageOf(pod.queue()) - cluster.guarantees.get(pod.queue());
  }
}
