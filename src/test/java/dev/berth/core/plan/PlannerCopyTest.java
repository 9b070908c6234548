package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.whatif.Forecasts;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PlannerCopyTest {
  private final PlannerRig rig =
      new PlannerRig().nodes(node("a", "r", cpus(4)), node("b", "r", cpus(4)));

  /** A stale watch delays evictions and does not change them, so a copy need not know of it. */
  @Test
  void everyWayToGiveOrTakeAFactTellsTheCopy() {
    List<JavaMethod> inputs =
        new ClassFileImporter()
            .importClass(Planner.class).getMethods().stream()
                .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(method -> method.getName().matches("(put|remove|set)[A-Z].*"))
                .filter(method -> !method.getName().equals("setCurrent"))
                .toList();

    assertThat(inputs)
        .hasSizeGreaterThan(10)
        .allMatch(
            method ->
                method.getMethodCallsFromSelf().stream()
                    .anyMatch(call -> call.getTargetOwner().isEquivalentTo(KeptFacts.class)),
            "calls KeptFacts");
  }

  @Test
  void whatChangesBetweenSlicesIsCopiedAsItIsInTheEnd() {
    rig.addEach(4_100, i -> pod("p" + i, cpus(0)).unmanaged().on("a"));
    Copying copying = new Copying(rig.planner);
    assertThat(copying.takeSlice()).isEmpty();
    PodInfo grown = pod("p1", cpus(1)).unmanaged().on("a").info();

    rig.planner.removePod(pod("p0", cpus(0)).info().ref());
    rig.planner.removePod(pod("p4000", cpus(0)).info().ref());
    rig.planner.putPod(grown);
    rig.planner.removeNode("b");
    rig.add(pod("late", cpus(1)).unmanaged().on("a"));
    PlannerCopy copy = Forecasts.finish(copying);

    assertThat(copy.pods().map(pod -> pod.ref().name()))
        .hasSize(4_099)
        .contains("late")
        .doesNotContain("p0", "p4000");
    assertThat(copy.pods()).contains(grown);
    assertThat(copy.all(NodeInfo.class).map(NodeInfo::name)).containsExactly("a");
  }

  @Test
  void aLaterCopyOrAnotherPlannerEndsAnEarlierOne() {
    Copying first = new Copying(rig.planner);
    assertThat(first.canGoOn(rig.planner)).isTrue();
    assertThat(first.canGoOn(new PlannerRig().planner)).isFalse();

    Copying second = new Copying(rig.planner);

    assertThat(first.canGoOn(rig.planner)).isFalse();
    assertThat(second.canGoOn(rig.planner)).isTrue();
  }

  @Test
  void aHoldStaysWhereItWasThoughAFreshPlanWouldDiffer() {
    rig.add(pod("blocker", cpus(4)).unmanaged().on("a"), pod("held", cpus(2)));
    rig.planner.removePod(pod("blocker", cpus(4)).info().ref());
    assertThat(rig.plan().nodeOf("held")).isEqualTo("b");

    assertThat(copyOfRig().snapshot().holds()).isEqualTo(rig.planner.snapshot().holds());
  }

  @Test
  void agesBackOffsAndTurnedDownNodesAreCopied() {
    rig.add(
        pod("first", cpus(1)).workload("w").aged(500).on("a"),
        pod("second", cpus(9)).workload("w").aged(5));
    rig.planner.removePod(pod("first", cpus(1)).info().ref());
    Pod live = podOf(rig.plan().planner);
    live.limitTo(Set.of("b"));
    rig.planner.parts().book.backOff(live.workload());

    Pod copied = podOf(copyOfRig());

    assertThat(copied.workload().createdAt())
        .isEqualTo(live.workload().createdAt())
        .isBefore(copied.info().createdAt());
    assertThat(copied.onlyNodes()).containsExactly("b");
    assertThat(copied.workload().isBackingOff(Facts.START)).isTrue();
    assertThat(copied.workload().isBackingOff(Facts.START.plus(Duration.ofMinutes(1)))).isFalse();
  }

  private static Pod podOf(Planner planner) {
    return Objects.requireNonNull(planner.parts().state.pod("second"));
  }

  private Planner copyOfRig() {
    Planner copy =
        Forecasts.finish(new Copying(rig.planner)).newPlanner(() -> Facts.START, new FakeOutbox());
    copy.plan(() -> {});
    return copy;
  }
}
