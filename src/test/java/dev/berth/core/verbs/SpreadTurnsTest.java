package dev.berth.core.verbs;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static java.util.Collections.frequency;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.HoldLoss;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** kube-scheduler takes the pods of a hard spread only in an order that keeps it at each step. */
class SpreadTurnsTest {
  private static final String ZONE = "zone";

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("a", "a", cpus(8), ZONE, "a"), node("b", "b", cpus(8), ZONE, "b"));

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void likePodsPassInWhateverOrderTheyAreTried(boolean asGang) {
    IntFunction<PodFacts> pods = i -> asGang ? member(i, 2).gang("g", 8) : member(i, 2);
    rig.addEach(8, pods);
    List<Integer> zoneByZone =
        IntStream.range(0, 8).boxed().sorted(comparing(i -> rig.nodeOf("p" + i))).toList();
    List<String> bound = new ArrayList<>();

    for (int i : zoneByZone) {
      List<String> offered =
          Stream.of("a", "b").filter(zone -> 2 * frequency(bound, zone) <= bound.size()).toList();
      List<String> passed = rig.planner.filter(pods.apply(i).info(), offered).passed();
      assertThat(passed).as("for pod %d, after %s", i, bound).isNotEmpty();
      bound.add(passed.get(0));
      rig.add(pods.apply(i).on(passed.get(0)));
    }

    assertThat(frequency(bound, "a")).isEqualTo(4);
    assertThat(nominatedNodes()).isEmpty();
  }

  @Test
  void unlikePodsKeepTheirOwnHolds() {
    rig.addEach(2, i -> member(i, 1 + i).gang("g", 2));

    FilterResult result =
        rig.planner.filter(member(0, 1).gang("g", 2).info(), List.of(rig.nodeOf("p1")));

    assertThat(result.passed()).isEmpty();
  }

  @Test
  void whereKubeSchedulerSamplesEachNodeHasOneNominee() {
    IntStream.range(0, 100).forEach(i -> rig.planner.putNode(node("c" + i, "c", cpus(1))));

    rig.addEach(8, i -> member(i, 2).gang("g", 8));

    assertThat(nominatedNodes()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aNodeCountsAsTurnedDownOnlyOnceNoOtherPodIsBeingBound() {
    IntFunction<PodFacts> pods = i -> member(i, i == 0 ? 2 : 1).gang("g", 6);
    rig.addEach(6, pods);
    List<String> elsewhere = List.of(rig.nodeOf("p0").equals("a") ? "b" : "a");
    Runnable refuseTheFirst =
        () -> {
          rig.planner.filter(pods.apply(0).info(), elsewhere);
          rig.plan().after(Duration.ofSeconds(3));
        };

    for (int i = 1; i < 6; i++) {
      refuseTheFirst.run();
      String node = rig.nodeOf("p" + i);
      rig.planner.filter(pods.apply(i).info(), List.of(node));
      rig.add(pods.apply(i).on(node));
    }
    assertThat(rig.lostHolds).isEmpty();

    IntStream.range(0, 5).forEach(unused -> refuseTheFirst.run());
    assertThat(rig.lostHolds).containsExactly(HoldLoss.TURNED_DOWN);
  }

  private List<String> nominatedNodes() {
    return rig.actions.stream()
        .map(action -> action instanceof Action.Nominate nomination ? nomination.node() : null)
        .filter(Objects::nonNull)
        .toList();
  }

  private static PodFacts member(int index, int cores) {
    return pod("p" + index, cpus(cores)).workload("g").label("app", "web").spreading("web", ZONE);
  }
}
