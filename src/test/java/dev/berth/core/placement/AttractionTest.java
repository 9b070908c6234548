package dev.berth.core.placement;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.model.Constraints.PodSelector;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.Requirement.Operator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Required pod affinity to pods that are on their way out. */
class AttractionTest {
  private static final String ZONE = "zone";
  private static final Duration SECONDS = Duration.ofSeconds(2);

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("a", "a", cpus(8), ZONE, "a"), node("b", "b", cpus(4), ZONE, "b"));

  @Test
  void aPodStartsBesideATerminatingOneAndKeepsThatHold() {
    terminatingOnB(1);

    rig.add(pod("p", cpus(1)).near("db", ZONE)).after(SECONDS);

    assertThat(rig.nodeOf("p")).isEqualTo("b");
    assertThat(rig.refusalOf("p")).isNull();
  }

  @Test
  void nobodyIsEvictedToPutAPodBesideATerminatingOne() {
    terminatingOnB(1);
    rig.add(pod("low", cpus(3)).on("b"));

    rig.add(pod("p", cpus(3)).near("db", ZONE).priority(1)).after(SECONDS);

    assertThat(rig.victims()).isEmpty();
    assertThat(rig.nodesOf("p")).isEmpty();
  }

  @Test
  void aGangThatDoesNotFitBesideItsPredecessorStartsElsewhereOnceThatHasGone() {
    PodInfo old = terminatingOnB(4);

    rig.addEach(2, i -> pod("p" + i, cpus(4)).label("app", "db").near("db", ZONE).gang("g", 2));

    assertThat(rig.after(SECONDS).nodesOf("p")).containsExactly("a", "a");
    assertThat(rig.refusalOf("p0").reason()).isEqualTo(Reason.ROOM_ON_ITS_WAY);
    rig.planner.removePod(old.ref());
    assertThat(rig.plan().planner.snapshot().waits()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nobodyIsEvictedWhereANamespaceSelectorIsInDoubt(boolean repels) {
    LabelSelector notExempt =
        new LabelSelector(List.of(new Requirement("exempt", Operator.DOES_NOT_EXIST, List.of())));
    List<PeerTerm> terms =
        List.of(
            new PeerTerm(
                new PodSelector(LabelSelector.of("app", "db"), List.of(), notExempt), ZONE));
    List<PeerTerm> none = List.of();
    Constraints rules =
        new Constraints(
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            repels ? none : terms,
            repels ? terms : none,
            List.of(),
            List.of(),
            0);
    rig.planner.putNamespace("other", Map.of("exempt", "yes"));
    rig.add(
        pod("low", cpus(8)).on("a"),
        pod("db", cpus(0)).in("other").label("app", "db").on(repels ? "a" : "b"));

    rig.add(pod("p", cpus(8)).label("app", "db").constrained(rules).priority(1)).after(SECONDS);

    assertThat(rig.victims()).isEmpty();
    rig.planner.removePod(pod("db", cpus(0)).in("other").info().ref());
    assertThat(rig.after(SECONDS).victims()).containsExactly("low");
  }

  private PodInfo terminatingOnB(int cores) {
    PodInfo running = pod("old", cpus(cores)).label("app", "db").on("b").info();
    PodInfo old = running.withStatus(running.status().deletedBy(START.plusSeconds(30)));
    rig.planner.putPod(old);
    return old;
  }
}
