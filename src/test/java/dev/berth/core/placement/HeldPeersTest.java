package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HeldPeersTest {
  private static final String ZONE = "zone";

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(
              node("a1", "a", cpus(8), ZONE, "a"),
              node("a2", "a", cpus(4), ZONE, "a"),
              node("b1", "b", cpus(4), ZONE, "b"));

  @Test
  void aPodWaitsWhileItWouldBreakTheSpreadOfAHeldOne() {
    rig.add(held().spreading("web", ZONE)).add(web("late", "a2"));

    assertThat(rig.nodeOf("held")).isEqualTo("a1");
    assertThat(rig.refusalOf("late").reason()).isEqualTo(Reason.POD_CONSTRAINTS);
    assertThat(rig.planner.why("team", "late").tree().walk().map(Step::name)).contains("HeldPeer");

    rig.add(held().spreading("web", ZONE).on("a1")).after(Duration.ofSeconds(2));
    assertThat(rig.nodeOf("late")).isEqualTo("a2");
  }

  @Test
  void itGoesAheadOnceTheHeldPodIsDeleted() {
    PodFacts held = held().spreading("web", ZONE);
    rig.add(held).add(web("late", "a2"));

    rig.planner.removePod(held.info().ref());

    assertThat(rig.plan().nodeOf("late")).isEqualTo("a2");
  }

  @Test
  void onlyTheLastPlaceInTheHeldPodsDomainIsKept() {
    rig.add(web("running", "b1").on("b1"), held().spreading("web", ZONE));

    rig.add(web("second", "a2")).add(web("third", "a2"));
    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("held", "second");

    assertThat(rig.add(web("elsewhere", "b1")).nodeOf("elsewhere")).isEqualTo("b1");
    assertThat(rig.after(Duration.ofSeconds(2)).nodeOf("third")).isEqualTo("a2");
  }

  @Test
  void aRefusalDoesNotStandForALikePodThatTheSpreadDoesNotCount() {
    rig.add(held().spreading("web", ZONE));

    rig.add(web("late", "a2").aged(-1), web("other", "a2").label("app", "other").aged(-2));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("held", "other");
  }

  @Test
  void theFirstOfAGroupIsNotLeftBehindByAPodThatWouldAttractItElsewhere() {
    rig.add(held().near("web", ZONE)).add(web("far", "b1"));
    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("held");

    assertThat(rig.add(web("close", "a2")).nodeOf("close")).isEqualTo("a2");
  }

  @Test
  void aHeldPodThatIsAttractedAlreadyKeepsNobodyOff() {
    rig.add(web("running", "a2").on("a2"), held().near("web", ZONE));

    assertThat(rig.add(web("far", "b1")).nodeOf("far")).isEqualTo("b1");
  }

  /** It fits a1 alone. With a node selector, its spread would count no other node. */
  private static PodFacts held() {
    return pod("held", cpus(8)).label("app", "web");
  }

  private static PodFacts web(String name, String node) {
    return pod(name, cpus(1)).label("app", "web").selecting("kubernetes.io/hostname", node);
  }
}
