package dev.berth.core.eviction;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** In each case one rule alone decides. */
class EvictionRulesTest {
  private final PlannerRig rig = new PlannerRig();

  @Test
  void aQueueThatIsNotBorrowingLosesNoPodEvenIfThePodIsNotEntitled() {
    guarantee("a", cpus(2));
    guarantee("b", cpus(2));
    // The older pod, which waits, takes all of a's entitlement.
    rig.nodes(node("n", "r", cpus(2)), node("m", "r", cpus(2), "pool", "x"))
        .add(
            pod("b-big", cpus(2)).in("b").on("m"),
            pod("a-old", cpus(2)).in("a").aged(9).selecting("pool", "x"),
            pod("a-young", cpus(2)).in("a").on("n"));
    guarantee("c", cpus(2));

    rig.add(pod("owner", cpus(2)).in("c"));

    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void anEntitledPodIsSafeThoughItsQueueBorrows() {
    guarantee("a", cpus(2));
    guarantee("owner", cpus(100));
    rig.nodes(node("n", "r", cpus(2), "pool", "x"), node("m", "r", cpus(2)))
        .add(
            pod("entitled", cpus(2)).in("a").aged(9).on("n"),
            pod("borrowed", cpus(2)).in("a").on("m"))
        .add(pod("asker", cpus(2)).in("owner").selecting("pool", "x"));

    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void aVictimThatALaterOneMakesNeedlessIsGivenBack() {
    guarantee("owner", cpus(3));
    rig.nodes(node("n", "r", cpus(4)))
        .add(pod("small", cpus(1)).aged(1).on("n"), pod("large", cpus(3)).aged(9).on("n"))
        .add(pod("asker", cpus(3)).in("owner"));

    assertThat(rig.victims()).containsExactly("large");
  }

  @Test
  void theNodeThatCostsTheFewestPodsIsChosen() {
    guarantee("owner", cpus(2));
    rig.nodes(node("n", "r", cpus(2)), node("m", "r", cpus(2)))
        .add(
            pod("small-1", cpus(1)).on("n"),
            pod("small-2", cpus(1)).on("n"),
            pod("large", cpus(2)).aged(9).on("m"))
        .add(pod("asker", cpus(2)).in("owner"));

    assertThat(rig.victims()).containsExactly("large");
  }

  @Test
  void aVictimsReplacementCannotTakeTheAskersHold() {
    guarantee("owner", cpus(2));
    PodInfo victim = pod("victim", cpus(2)).on("n").info();
    rig.planner.putPod(victim);
    rig.nodes(node("n", "r", cpus(2))).add(pod("asker", cpus(2)).in("owner"));
    EvictionMark mark = ((Action.Mark) rig.actions.get(0)).mark();
    rig.planner.putPod(
        victim.withStatus(
            new PodStatus(
                PodStatus.Phase.RUNNING,
                "n",
                null,
                false,
                true,
                victim.status().runningSince(),
                null,
                mark)));
    assertThat(rig.plan().actions).last().isInstanceOf(Action.Evict.class);

    rig.planner.removePod(victim.ref());
    rig.add(pod("replacement", cpus(2)).priority(1000));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("asker");
  }

  @Test
  void aHigherPriorityThatIsNotEntitledLeavesItsQueuesEntitledPodsAlone() {
    guarantee("team", cpus(2));
    rig.nodes(node("n", "r", cpus(4)), node("m", "r", cpus(1)))
        .add(pod("entitled", cpus(2)).on("n"), pod("borrowed", cpus(1)).aged(-1).on("n"))
        .add(pod("urgent", cpus(4)).priority(1000));

    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void aBorrowerDoesNotPushAnotherQueueBelowItsGuarantee() {
    guarantee("a", cpus(2));
    rig.nodes(node("n", "r", cpus(8)))
        .add(pod("big", cpus(8)).in("a").on("n"))
        .add(pod("asker", cpus(1)).in("guest"));

    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void extrasGoWithTheirGangThoughTheirRoomIsNotNeeded() {
    guarantee("owner", cpus(2));
    rig.nodes(node("n", "r", cpus(2)), node("m", "r", cpus(1)))
        .add(
            pod("member", cpus(2)).gang("g", 1).aged(9).on("n"),
            pod("extra", cpus(1)).gang("g", 1).on("m"))
        .add(pod("asker", cpus(2)).in("owner"));

    assertThat(rig.victims()).containsExactly("extra", "member");
  }

  @Test
  void aQueueWhoseBudgetBlocksAReclaimBorrowsNoMoreWhileItDoes() {
    guarantee("owner", gpus(2));
    rig.planner.putBudget(
        new BudgetInfo("team", "all", LabelSelector.EVERYTHING, 0, Set.of(), false));
    Facts.PodFacts asker = pod("asker", gpus(2)).in("owner");
    rig.nodes(node("n", "r", gpus(2)))
        .add(pod("guarded", gpus(1)).on("n"))
        .add(asker)
        .add(pod("more", gpus(1)));
    assertThat(rig.refusalOf("more").reason()).isEqualTo(Reason.BORROWING_BLOCKED);

    rig.planner.removePod(asker.info().ref());

    assertThat(rig.plan().nodeOf("more")).isEqualTo("n");
  }

  @Test
  void theOneDisruptionThatABudgetAllowsIsSpentWhereTheWholeGangFits() {
    guarantee("owner", gpus(2));
    rig.planner.putBudget(
        new BudgetInfo("team", "all", LabelSelector.EVERYTHING, 1, Set.of(), false));
    rig.nodes(node("wide", "r", cpus(8).plus(gpus(2))), node("narrow", "r", cpus(4).plus(gpus(2))))
        .add(pod("older", gpus(2)).aged(9).on("wide"), pod("newer", gpus(2)).on("narrow"))
        .addEach(2, i -> pod("asker" + i, cpus(4).plus(gpus(1))).in("owner").gang("asker", 2));

    assertThat(rig.victims()).containsExactly("older");
  }

  @Test
  void aHigherPriorityEvictsAtTheMaximumButNotAboveALoweredOne() {
    rig.planner.putQueue(queue("team", Resources.NONE, cpus(1)));
    rig.nodes(node("n", "r", cpus(8)))
        .addEach(2, i -> pod("low" + i, cpus(1)).on("n"))
        .add(pod("urgent", cpus(1)).priority(9));
    assertThat(rig.victims()).isEmpty();

    rig.planner.putQueue(queue("team", Resources.NONE, cpus(2)));

    assertThat(rig.plan().victims()).containsExactly("low1");
  }

  @Test
  void aPodOnAnotherNodeIsEvictedIfItsAntiAffinityIsAllThatIsInTheWay() {
    guarantee("team", cpus(1));
    rig.nodes(node("n", "r", cpus(1), "pool", "x"), node("m", "r", cpus(2)))
        .add(
            pod("hermit", cpus(1)).awayFrom("web", "berth.dev/rack").on("m"),
            pod("bystander", cpus(1)).on("m"))
        .add(pod("asker", cpus(1)).priority(9).label("app", "web").selecting("pool", "x"));

    assertThat(rig.victims()).containsExactly("hermit");
  }

  private void guarantee(String queue, Resources amount) {
    rig.planner.putQueue(queue(queue, amount, Resources.NONE));
  }
}
