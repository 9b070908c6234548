package dev.berth.core.timelimits;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Reason;
import dev.berth.core.lookup.Subject;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Lookup;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueSpec;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the simulator has not: a clock that jumps, a watch that is known to lag, and agents. */
class ExpiriesTest {
  private static final Duration LIMIT = Duration.ofMinutes(75);
  private static final PodStatus FAILED =
      new PodStatus(PodStatus.Phase.FAILED, "n", null, false, false, null, null, null);

  private final PlannerRig rig = limited();

  // It has run for an hour, so its warning is due.
  private PodInfo pod = pod("p", cpus(1)).on("n").info();

  private static PlannerRig limited() {
    PlannerRig rig = new PlannerRig();
    QueueSpec all = queue(QueueSpec.DEFAULT, Resources.NONE, Resources.NONE);
    rig.planner.putQueue(
        all.with(all.options().with(QueueLimits.NONE.withMaxRuntime(LIMIT), null)));
    return rig.nodes(node("n", "r", cpus(8)));
  }

  private <A> List<A> sent(Class<A> kind) {
    return rig.actions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private void showLastNotice() {
    List<Action.TellTime> told = sent(Action.TellTime.class);
    pod = pod.withStatus(pod.status().with(told.get(told.size() - 1).notice()));
    rig.planner.putPod(pod);
    rig.after(Duration.ofSeconds(1));
  }

  private void warn() {
    rig.planner.putPod(pod);
    rig.after(Duration.ofSeconds(1));
    showLastNotice();
  }

  @Test
  void afterAJumpOfTheClockTheKubeletStillGetsTheTrueRuntime() {
    warn();
    rig.after(Duration.ofDays(30));
    showLastNotice();

    assertThat(sent(Action.Expire.class)).map(Action.Expire::activeDeadline).containsExactly(LIMIT);
    assertThat(sent(Action.Kill.class)).isEmpty();
  }

  @Test
  void aPodIsNotEndedWhileItsWarningDoesNotShow() {
    rig.planner.putPod(pod);
    rig.after(Duration.ofSeconds(1)).after(Duration.ofHours(1));
    showLastNotice();

    assertThat(sent(Action.TellTime.class))
        .hasSize(2)
        .noneMatch(it -> it.notice() == null || it.notice().hasEnded());
  }

  @Test
  void norWhileTheLimitMayHaveBeenRaisedUnseen() {
    warn();
    rig.planner.setCurrent("queues", false);
    rig.after(Duration.ofHours(1));
    assertThat(sent(Action.TellTime.class)).hasSize(1);

    rig.planner.setCurrent("queues", true);
    rig.after(Duration.ofSeconds(1));
    showLastNotice();
    assertThat(pod.status().isOutOfTime()).isTrue();
  }

  @Test
  void aNewLeaderSaysWhyAPodFailed() {
    warn();
    rig.after(Duration.ofHours(1));
    showLastNotice();
    PlannerRig next = limited();

    next.planner.putPod(pod.withStatus(FAILED.with(pod.status().timeNotice())));
    next.plan();

    String namespace = pod.ref().namespace();
    assertThat(new Lookup(next.planner).finder().find(new Subject(namespace, null, "p")))
        .isPresent();
    assertThat(next.planner.why(namespace, "p").reason()).isEqualTo(Reason.TIME_LIMIT_REACHED);
    assertThat(next.actions).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"ReplicaSet, 1", "Job, 0"})
  void onlyAFailedReplicaIsDeletedAndAnHourLater(String owner, int deletions) {
    pod = pod("p", cpus(1)).ownedByBuiltIn(owner, "web").on("n").info();
    warn();
    rig.after(Duration.ofMinutes(15));
    showLastNotice();
    rig.planner.putPod(pod.withStatus(FAILED.with(pod.status().timeNotice())));

    rig.after(Duration.ofMinutes(59));
    assertThat(sent(Action.Kill.class)).isEmpty();
    rig.after(Duration.ofMinutes(2));
    rig.planner.removePod(pod.ref());
    rig.after(Duration.ofHours(1));
    assertThat(sent(Action.Kill.class)).hasSize(deletions);
  }

  @Test
  void aNodesAgentHasNoLimit() {
    rig.add(pod("cni", cpus(1)).ownedByBuiltIn("DaemonSet", "cni").on("n"))
        .after(Duration.ofDays(1));

    assertThat(rig.actions).isEmpty();
  }
}
