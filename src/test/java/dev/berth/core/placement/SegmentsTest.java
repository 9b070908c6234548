package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.model.workload.Index;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Node "a1" is in rack "a", and each pod asks for one core. */
class SegmentsTest {
  private static final String BLOCK = "berth.dev/block";

  private final PlannerRig rig = new PlannerRig();

  @ParameterizedTest(name = "under eviction: {0}")
  @ValueSource(booleans = {false, true})
  void segmentsFitWheneverTheyCanAndTakeTheFewestRacks(boolean full) {
    int split = 0;
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int size = 2 + random.nextInt(3);
      int pods = 2 + random.nextInt(9);
      int[] places = new int[2 + random.nextInt(4)];
      PlannerRig drawn = drawRacks(random, places, full);
      int fewest = fewestRacks(places, pods, size, 0);

      drawn.addEach(pods, i -> member(i, pods, size).in("owner")).after(Duration.ofSeconds(2));

      List<Character> racks = racksOf(drawn, fewest > places.length ? 0 : pods);
      assertThat(drawn.nodesOf("p")).as("seed %d", seed).hasSameSizeAs(racks);
      for (int i = 0; i < racks.size(); i++) {
        assertThat(racks.get(i)).as("seed %d", seed).isEqualTo(racks.get(i - i % size));
      }
      assertThat(drawn.victims()).as("seed %d", seed).hasSize(full ? racks.size() : 0);
      if (!full && !racks.isEmpty()) {
        assertThat(racks.stream().distinct()).as("seed %d", seed).hasSize(fewest);
      }
      assertThat(drawn.faults).isEmpty();
      split += racks.stream().distinct().count() > 1 ? 1 : 0;
    }
    assertThat(split).isGreaterThan(30);
  }

  /** Each node has a core that cannot be had, and with {@code full} borrowers on all the others. */
  private static PlannerRig drawRacks(Random random, int[] places, boolean full) {
    PlannerRig drawn = new PlannerRig();
    drawn.planner.putQueue(queue("owner", cpus(10), Resources.NONE));
    for (int rack = 0; rack < places.length; rack++) {
      for (int i = random.nextInt(3); i >= 0; i--) {
        String name = (char) ('a' + rack) + "" + i;
        int cores = random.nextInt(3);
        places[rack] += cores;
        drawn.planner.putNode(node(name, name.substring(0, 1), cpus(cores + 1)));
        drawn.planner.putPod(pod("safe" + name, cpus(1)).unmanaged().on(name).info());
        for (int core = 0; full && core < cores; core++) {
          drawn.planner.putPod(
              pod("b" + name + core, cpus(1)).aged(random.nextInt(99)).on(name).info());
        }
      }
    }
    return drawn;
  }

  /** By trying every rack for every segment. More than there are if the pods do not fit. */
  private static int fewestRacks(int[] places, int pods, int size, int used) {
    if (pods == 0) {
      return Integer.bitCount(used);
    }
    int length = Math.min(pods, size);
    int fewest = places.length + 1;
    for (int rack = 0; rack < places.length; rack++) {
      if (places[rack] >= length) {
        places[rack] -= length;
        fewest = Math.min(fewest, fewestRacks(places, pods - length, size, used | 1 << rack));
        places[rack] += length;
      }
    }
    return fewest;
  }

  @Test
  void segmentsTakeTheFewestBlocks() {
    rig.nodes(
        inBlock("a1", 3, "x"),
        inBlock("b1", 3, "x"),
        inBlock("c1", 2, "y"),
        inBlock("d1", 2, "y"),
        inBlock("e1", 2, "y"));

    assertThat(racksOf(rig.addEach(6, i -> member(i, 6, 2)), 6)).containsOnly('c', 'd', 'e');
  }

  @Test
  void aReplacementWaitsForRoomBesideItsSegment() {
    PodFacts other = pod("other", cpus(1)).on("a2");
    rig.nodes(oneCore("a1"), oneCore("a2"), oneCore("b1"))
        .add(member(0, 2, 2).on("a1"), other, member(1, 2, 2));
    assertThat(rig.refusalOf("p1").reason()).isEqualTo(Reason.NO_ROOM);

    rig.planner.removePod(other.info().ref());

    assertThat(rig.plan().nodeOf("p1")).isEqualTo("a2");
  }

  @Test
  void aReplacementEvictsOnlyBesideItsSegment() {
    rig.planner.putQueue(queue("owner", cpus(2), Resources.NONE));
    rig.nodes(oneCore("a1"), oneCore("a2"), oneCore("b1"))
        .add(
            pod("old", cpus(1)).aged(99).on("a2"),
            pod("young", cpus(1)).on("b1"),
            member(0, 2, 2).in("owner").on("a1"),
            member(1, 2, 2).in("owner"));

    assertThat(rig.after(Duration.ofSeconds(2)).victims()).containsExactly("old");
  }

  @Test
  void aSegmentsDomainOutlastsAChangeOfTheLevels() {
    rig.nodes(inBlock("a1", 1, "x"), inBlock("b1", 1, "y"), inBlock("c1", 1, "x"));
    PodFacts first = member(0, 2, 2).annotation(Keys.SEGMENT_WITHIN, "block").on("a1");
    rig.add(first);
    Policy usual = Policy.DEFAULT;
    TopologyKeys keys = usual.topology();
    rig.planner.setPolicy(
        new Policy(
            usual.order(),
            usual.placement(),
            usual.gangTimeout(),
            usual.mode(),
            usual.times(),
            new TopologyKeys(
                keys.zone(),
                keys.rack(),
                keys.host(),
                List.of(
                    TopologyKeys.Level.of("zone"),
                    TopologyKeys.Level.of("block", BLOCK),
                    TopologyKeys.Level.of("rack"),
                    TopologyKeys.Level.of("host")))));

    assertThat(rig.add(member(1, 2, 2).annotation(Keys.SEGMENT_WITHIN, "block")).nodeOf("p1"))
        .isEqualTo("c1");
  }

  @Test
  void aGangWithExtraPodsIsMadeOfItsFirstSegments() {
    rig.nodes(node("a1", "a", cpus(2))).addEach(4, i -> member(i, 2, 2).aged(i));

    assertThat(racksOf(rig, 2)).containsOnly('a');
  }

  @Test
  void outsideAGangASegmentStartsWhereItHasRoom() {
    rig.nodes(node("a1", "a", cpus(1)), node("b1", "b", cpus(2)));
    for (int i = 0; i < 2; i++) {
      rig.add(segmented(indexed(i), 2).workload("w").annotation(Keys.FAVORED_NODES, "a1"));
    }

    assertThat(racksOf(rig, 2)).containsOnly('b');
  }

  @Test
  void aLeaderOfAnotherSizeStaysInItsSegment() {
    rig.nodes(node("a1", "a", cpus(3)), node("b1", "b", cpus(4)));
    rig.addEach(
        4,
        i ->
            i > 0
                ? member(i, 4, 2)
                : segmented(pod("p0", cpus(3)), 2).label(Index.OF_A_JOB, "0").gang("w", 4));

    assertThat(racksOf(rig, 4)).containsExactly('b', 'b', 'a', 'a');
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          3    | rack  | 0 | TOO_BIG            | its 3 pods ask for cpu=3, in segments of 3 within one rack
          2    | block | 0 | NO_MATCHING_NODE   | no label for block, the level of its segment
          0    | rack  | 0 | INVALID_ANNOTATION | segment-size is "0", but must be a whole number from 1
          two  | rack  | 0 | INVALID_ANNOTATION | segment-size is "two"
          2    | a b   | 0 | INVALID_ANNOTATION | segment-within is "a b", but must be a level
          2    |       | 0 | INVALID_ANNOTATION | must be set together
               | rack  | 0 | INVALID_ANNOTATION | must be set together
          2    | rack  |   | INVALID_ANNOTATION | are for pods with an index
          """)
  void whatCannotWorkIsNamed(
      String size, String level, String index, Reason reason, String detail) {
    rig.nodes(node("a1", "a", cpus(2)), node("b1", "b", cpus(2)));
    for (int i = 0; i < 3; i++) {
      rig.planner.putPod(
          (index == null ? pod("p" + i, cpus(1)) : indexed(i))
              .gang("w", 3)
              .info()
              .withAnnotation(Keys.SEGMENT_SIZE, size)
              .withAnnotation(Keys.SEGMENT_WITHIN, level));
    }

    assertThat(rig.plan().refusalOf("p0").reason()).isEqualTo(reason);
    assertThat(rig.refusalOf("p0").detail()).contains(detail);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pack", "Proximity", "Spread"})
  void theIndexesOfAnyGangPassThroughEachDomainOnce(String placement) {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      PlannerRig drawn = new PlannerRig();
      for (int i = 0; i < 12; i++) {
        drawn.planner.putNode(
            inBlock((char) ('a' + i % 4) + "" + i, 1 + random.nextInt(3), "x" + i % 2));
      }
      int pods = 5 + random.nextInt(8);
      drawn.addEach(
          pods,
          i ->
              indexed(i)
                  .gang("w", pods)
                  .annotation(Keys.PLACEMENT, placement)
                  .aged(random.nextInt(9)));

      List<String> nodes = IntStream.range(0, pods).mapToObj(i -> drawn.nodeOf("p" + i)).toList();
      assertThat(visits(nodes)).doesNotHaveDuplicates();
      assertThat(visits(racksOf(drawn, pods))).doesNotHaveDuplicates();
      assertThat(visits(racksOf(drawn, pods).stream().map(rack -> rack % 2).toList()))
          .doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest(name = "under eviction: {0}")
  @ValueSource(booleans = {false, true})
  void aLargeGangIsPlacedInShortPasses(boolean full) {
    rig.planner.putQueue(queue("owner", cpus(400), Resources.NONE));
    for (int i = 0; i < 600; i++) {
      rig.planner.putNode(node("n" + i, "r" + i / 6, cpus(1)));
      if (full) {
        rig.planner.putPod(pod("b" + i, cpus(1)).aged(i * 7 % 600).on("n" + i).info());
      }
    }

    rig.addEach(256, i -> member(i, 256, 4).in("owner")).afterSearches();

    assertThat(rig.nodesOf("p")).hasSize(256);

    assertThat(rig.mostStepsInAPass()).isLessThan(1_000_000);
  }

  private static <T> List<T> visits(List<T> all) {
    return IntStream.range(0, all.size())
        .filter(i -> i == 0 || !all.get(i).equals(all.get(i - 1)))
        .mapToObj(all::get)
        .toList();
  }

  private static List<Character> racksOf(PlannerRig rig, int pods) {
    return IntStream.range(0, pods).mapToObj(i -> rig.nodeOf("p" + i).charAt(0)).toList();
  }

  private static NodeInfo oneCore(String name) {
    return node(name, name.substring(0, 1), cpus(1));
  }

  private static NodeInfo inBlock(String name, int cores, String block) {
    return node(name, name.substring(0, 1), cpus(cores), BLOCK, block);
  }

  private static PodFacts member(int index, int pods, int size) {
    return segmented(indexed(index), size).gang("w", pods);
  }

  private static PodFacts indexed(int index) {
    return pod("p" + index, cpus(1)).label(Index.OF_A_JOB, Integer.toString(index));
  }

  private static PodFacts segmented(PodFacts pod, int size) {
    return pod.annotation(Keys.SEGMENT_SIZE, Integer.toString(size))
        .annotation(Keys.SEGMENT_WITHIN, "rack");
  }
}
