package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.simulator.RandomCluster.Extra;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The promises hold where the features meet. A play fails at the first that is broken. */
class EverythingTogetherTest {
  private static final Set<Extra> NO_MISHAPS = Extra.usual(Extra.MISHAPS);
  private static final Set<Extra> QUEUE_RULES =
      Set.of(Extra.ACCESS, Extra.STOPS, Extra.OPTIONS, Extra.TREE);

  @Test
  void everyPromiseHoldsWithEveryExtra() {
    List<View> runs =
        LongStream.range(0, 40).mapToObj(seed -> RandomCluster.play(seed, Extra.usual())).toList();

    assertThat(runs).filteredOn(run -> !run.evictions().isEmpty()).hasSizeGreaterThan(5);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "950000524, a pod with a cardinality backs off",
    "950003472, members of a half-marked gang are deleted while Berth is down",
    "950004017, members of a marked gang lose their queue while Berth is down",
    "960000146, one edit of a Queue lifts one limit and sets another",
    "960003414, a queue is removed while its pod is being bound",
    "970000236, Berth dies between two evictions of a gang whose other members have no queue",
    "972000341, a pod whose bind fails is let preempt outside Enforce mode",
    "972001074, a victim's replacement makes its queue borrow just before a window opens",
    "972004643, an endless pod is planned under a limit that is held for a gang",
    "972001774, a gang that has passed a lowered maximum is rolled back",
    "973000586, a user deletes a member of a marked gang while Berth is down",
    "974002538, the newer of two pods is its gang, and the other is not entitled",
    "973003133, replacements are being bound when a broken gang's last member may be evicted",
    "975000335, a struck gang becomes whole again, and much later loses a node",
    "976003094, only a running member of a short gang asks for the resource that its queue borrows",
    "977000273, only the hold of a lower pod brings a starving one to its maximum",
    "978000029, an unmanaged pod takes the same room again and again, so the back-off grows long",
    "979000098, outside Enforce mode a pod waits for a victim of kube-scheduler's that takes a"
        + " year",
    "980000094, after a restart a lower pod evicts under a limit that was held for a driver",
    "983001004, Berth dies before a gang's evictions arrive, and the gang later loses a node",
    "984001203, two queues come to tie as another resource becomes the larger share of one",
    "986000711, a victim is fair only beside another, which room on its way makes needless",
    "987000588, a driver whose bind fails gets its hold again, after another driver",
    "987003393, the one member of a gang is not entitled, and its other pods match no node",
    "988000055, a victim lets its queue take from another, whose victims have no mark yet",
    "989000590, a refused cap on a grace period is tried again while other victims have notice",
    "989003389, only without a young pod of its own queue may an asker evict another's young pod",
    "990001723, a gang is rolled back in the review that would evict for another, and makes its"
        + " room",
    "992000629, unmanaged pods make a gang too big between two reviews, which changes the rank",
    "994000087, victims outstay their grace period, and fill the maximum when a window opens",
    "994001156, an unmanaged pod lowers a maximum that is a share, just before filter is called",
    "995000389, a limit on the size of pods comes while one holds room, which it then loses",
    "996002695, a running pod loses its queue and comes to a stopped one, where its sibling waits",
    "997003160, pods that are not evictable fill the guarantee of a queue whose booking is"
        + " clearing",
    "998000788, an extra pod that needs company holds the node of its own gang",
    "998001486, an entitled pod would not fit even if every pod below it were gone",
    "1009000052, only the holds of lower units keep a starving unit at its maximum",
    "1002000630, a victim's going is what gives a sibling queue its turn to borrow",
    "990002530, only two victims are fair, and the cheapest second one frees too little",
    "731000172, every wait has a true reason",
    "731000231, freed room goes to the asker",
    "731000506, a reservation opens on time",
    "731000527, gangs are whole"
  })
  void everyPromiseHoldsInARareCase(long seed, String what) {
    assertThatCode(() -> RandomCluster.play(seed, Extra.usual()))
        .as(what)
        .doesNotThrowAnyException();
  }

  @Test
  void everyPromiseHoldsWhileRunningWorkloadsMoveAndChange() {
    List<View> runs =
        LongStream.range(0, 20)
            .mapToObj(seed -> RandomCluster.play(seed, Set.of(Extra.QUEUE_MOVES)))
            .toList();

    assertThat(runs.stream().flatMap(run -> run.decisions().stream()).map(Decision::reason))
        .contains(Reason.MOVE_REFUSED, Reason.STAYS_EVICTABLE);
    assertThat(runs.stream().flatMap(run -> run.pods().stream()))
        .anyMatch(EverythingTogetherTest::hasMoved);
  }

  private static boolean hasMoved(PodInfo pod) {
    String home = pod.ref().namespace();
    return pod.status().node() != null
        && !pod.labels().getOrDefault(Keys.QUEUE, home).equals(home)
        && !pod.annotations().containsKey(Keys.REFUSED_MOVE);
  }

  @Test
  void aPodWhoseGangIsLeftOutIsNotToldOfALimit() {
    assertThat(RandomCluster.play(88, QUEUE_RULES).pods()).isNotEmpty();
    assertThat(RandomCluster.play(98, QUEUE_RULES).pods()).isNotEmpty();
  }

  @Test
  void aBookingIsJudgedAgainWhenNodesChangePartitions() {
    assertThat(RandomCluster.play(39, NO_MISHAPS).pods()).isNotEmpty();
  }

  @Test
  void aRefusedUnitLeavesTheRankAsSoonAsItsQueueStops() {
    assertThat(RandomCluster.play(367, QUEUE_RULES).pods()).isNotEmpty();
  }

  @Test
  void aUnitIsRankedAsSoonAsANodeArrivesThatItFits() {
    assertThat(RandomCluster.play(41, EnumSet.of(Extra.STOPS)).pods()).isNotEmpty();
  }

  @Test
  void aBookingIsNotHeldUpByWorkersThatADriverExpects() {
    assertThat(RandomCluster.play(223, NO_MISHAPS).evictions()).isNotEmpty();
  }

  @Test
  void aWorkloadInTwoQueuesNeedsAPlaceInEach() {
    for (long seed : new long[] {329, 379}) {
      assertThat(RandomCluster.play(seed, NO_MISHAPS).decisions())
          .extracting(Decision::reason)
          .contains(Reason.RUNNING_LIMIT);
    }
  }
}
