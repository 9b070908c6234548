package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.berth.core.model.Constraints;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Needs;
import dev.berth.simulator.cluster.Volume;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.Exemption;
import dev.berth.simulator.promises.Lack;
import dev.berth.simulator.promises.PromiseChecker;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stories with pod rules, volumes and devices keep the promises, and put them to the test. */
class FitTest {
  @Test
  void randomStoriesEvictForPortsAttachmentsAndDevices() {
    Stream<Lack> lacks =
        LongStream.of(2009, 2043, 2052, 2054, 2055, 2059, 2061)
            .mapToObj(FitTest::play)
            .flatMap(view -> PromiseChecker.evictedFor(view).stream());

    assertThat(lacks).contains(Lack.PORT, Lack.ATTACHMENT, Lack.DEVICE);
  }

  private static View play(long seed) {
    Set<Extra> extras = RandomCluster.mixOf(seed);
    extras.addAll(Extra.ofFit());
    return RandomCluster.playBriefly(seed, extras);
  }

  @Test
  void anOwnerEvictsABorrowerThatKeepsItAway() {
    Workload owner = deployment("owner", "asker", 1).cpu(1);
    Workload borrower =
        deployment("lab", "borrower", 1)
            .cpu(1)
            .needs(it -> it.awayFrom(new Constraints.PeerTerm(owner.ownPods(), "disk")));

    assertThat(evictedFor(borrower, owner)).containsExactly(Lack.DISTANCE);
  }

  @Test
  void aHigherPriorityTakesAClaimThatIsForOnePod() {
    Consumer<Needs> claim =
        it -> it.volume(new Volume("data", Volume.State.BOUND, null, false, true));

    assertThat(
            evictedFor(
                deployment("owner", "low", 1).cpu(1).needs(claim),
                deployment("owner", "high", 1).cpu(1).priority(1).needs(claim)))
        .containsExactly(Lack.VOLUME_CLAIM);
  }

  private static Set<Lack> evictedFor(Workload first, Workload asker) {
    View view =
        cluster(Nodes.named("n", 2).label("disk", "ssd"), owedCpu("owner", 1_000))
            .submit(first)
            .runFor(MOMENT)
            .submit(asker)
            .runUntilQuiet()
            .view();
    assertThat(view.running(asker)).hasSize(1);
    return PromiseChecker.evictedFor(view);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "62525, a failed bind leaves the devices allocated that a reservation would keep",
    "62959, a gang's leader has the same claim as its workers but other requests",
    "63435, two victims in turn never exit before a window opens",
    "63775, two queues tie in the rank by different resources"
  })
  void thePromisesHoldWhen(long seed, String story) {
    Set<Extra> extras = RandomCluster.mixOf(seed);
    extras.addAll(Set.of(Extra.VOLUMES, Extra.DEVICES));

    assertThatNoException().as(story).isThrownBy(() -> RandomCluster.playBriefly(seed, extras));
  }

  /** The room that the other victim left is enough for one of two booked pods. */
  @Test
  void aBookedPodMayWaitForAVictimThatNeverExitsBesideAnotherHold() {
    Set<Extra> extras = RandomCluster.mixOf(60082);
    extras.addAll(Set.of(Extra.VOLUMES, Extra.DEVICES));

    assertThat(PromiseChecker.exemptionsIn(RandomCluster.playBriefly(60082, extras)))
        .containsKey(Exemption.OVERDUE_POD);
  }

  /** A better unit of the victim's queue holds room under the maximum that the victim leaves. */
  @Test
  void aVictimThatAnotherUnitCountsOnUnderItsMaximumIsNotNeedless() {
    Set<Extra> extras = RandomCluster.mixOf(38);
    extras.add(Extra.VOLUMES);

    Simulation forgetful = PromiseChecker.simulation(38).withoutRecords();

    assertThat(RandomCluster.playOn(forgetful, 38, extras).history().of(History.Kind.EVICTED))
        .extracting(event -> event.subject())
        .contains("green/s4-sibr");
  }
}
