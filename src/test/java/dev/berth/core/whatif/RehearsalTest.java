package dev.berth.core.whatif;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.Facts;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Copying;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A pod starts half a minute after a rival has come, on a node that the rival does not want. */
class RehearsalTest {
  static Stream<Arguments> rivals() {
    return Stream.of(
        arguments("a plain pod that starts", pod("rival", cpus(1)), false),
        arguments(
            "a driver that starts",
            pod("rival", cpus(1)).label("spark-role", "driver").label("spark-app-selector", "app"),
            true),
        arguments("a pod that waits", pod("rival", cpus(8)), false),
        arguments(
            "a pod that kube-scheduler may preempt for", pod("rival", cpus(8)).priority(9), true));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("rivals")
  void aLateStartIsARaceIfTheRivalLeadsToWhatIsNotPlayed(
      String what, Facts.PodFacts rival, boolean race) {
    Rehearsal rehearsal = Rehearsal.ofEmptyCluster(Facts.START);
    rehearsal
        .planner()
        .setPolicy(Policy.DEFAULT.withEviction(Policy.Mode.DISABLED, Policy.DEFAULT.times()));
    rehearsal.planner().putNode(node("shared", "r", cpus(8), "pool", "x"));
    rehearsal.planner().putNode(node("own", "r", cpus(1), "pool", "y"));
    PodInfo leaving = pod("leaving", cpus(1)).on("own").info();
    PodInfo awaited = pod("awaited", cpus(1)).selecting("pool", "y").info();
    rehearsal.create(pod("low", cpus(1)).on("shared").info());
    rehearsal.create(leaving);
    rehearsal.delete(leaving, Duration.ofSeconds(30));
    rehearsal.create(rival.selecting("pool", "x").info());
    rehearsal.create(awaited);

    assertThat(rehearsal.playUntilItRuns(awaited.ref(), Duration.ofMinutes(1)))
        .isGreaterThan(Duration.ofSeconds(29));
    assertThat(rehearsal.wasARace()).isEqualTo(race);
  }

  /** The rival's refusal is no news, so only the newcomer's start shows the risk. */
  @ParameterizedTest
  @CsvSource({"0, true", "9, false"})
  void aLateStartIsARaceIfARivalThatWasWaitingMayPreemptANewcomer(int priority, boolean race) {
    Rehearsal earlier = Rehearsal.ofEmptyCluster(Facts.START);
    earlier
        .planner()
        .setPolicy(Policy.DEFAULT.withEviction(Policy.Mode.DISABLED, Policy.DEFAULT.times()));
    earlier.planner().putNode(node("shared", "r", cpus(8), "pool", "x"));
    earlier.planner().putNode(node("own", "r", cpus(1), "pool", "y"));
    PodInfo leaving = pod("leaving", cpus(1)).priority(9).on("own").info();
    PodInfo awaited = pod("awaited", cpus(1)).priority(9).selecting("pool", "y").info();
    earlier.create(pod("high", cpus(1)).priority(9).on("shared").info());
    earlier.create(leaving);
    earlier.delete(leaving, Duration.ofSeconds(30));
    earlier.create(pod("rival", cpus(8)).priority(9).selecting("pool", "x").info());
    Rehearsal rehearsal =
        new Rehearsal(Copying.atOnce(earlier.planner(), 10).orElseThrow(), () -> {});

    rehearsal.create(pod("newcomer", cpus(1)).priority(priority).selecting("pool", "x").info());
    rehearsal.create(awaited);

    assertThat(rehearsal.playUntilItRuns(awaited.ref(), Duration.ofMinutes(1)))
        .isGreaterThan(Duration.ofSeconds(29));
    assertThat(rehearsal.wasARace()).isEqualTo(race);
  }
}
