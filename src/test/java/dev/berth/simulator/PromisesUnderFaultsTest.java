package dev.berth.simulator;

import static dev.berth.simulator.RandomCluster.Feature.FAULTS;
import static dev.berth.simulator.RandomCluster.Feature.GANGS;
import static dev.berth.simulator.RandomCluster.Feature.GUARANTEES;
import static dev.berth.simulator.RandomCluster.Feature.MAXIMUMS;
import static dev.berth.simulator.RandomCluster.Feature.NOTICE;
import static dev.berth.simulator.RandomCluster.Feature.PRIORITIES;
import static dev.berth.simulator.RandomCluster.Feature.RESTARTS;
import static dev.berth.simulator.RandomCluster.Feature.SLOW_EXITS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The promises that lost writes, late watches and restarts endanger most. */
class PromisesUnderFaultsTest extends PromiseProperties {
  @Property(seed = "3")
  void aMaximumHolds(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, MAXIMUMS, FAULTS);

    arose("a maximum is reached", decided(run, Outcome.WAITING, Reason.AT_MAXIMUM));
  }

  @Property(seed = "5")
  void freedRoomGoesToTheAsker(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, SLOW_EXITS, FAULTS);

    arose("an asker starts", decided(run, Outcome.PLACED, Reason.ROOM_MADE));
  }

  @Property(seed = "7")
  void gangsAreWhole(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, GANGS, FAULTS);

    Set<String> gangs =
        run.pods().stream()
            .filter(pod -> pod.annotations().getOrDefault(Keys.MIN_PODS, "").matches("[2-9]"))
            .map(pod -> workloadOf(pod.ref().toString()))
            .collect(Collectors.toSet());
    arose(
        "a gang is evicted",
        run.evictions().stream().anyMatch(event -> gangs.contains(workloadOf(event.subject()))));
    arose("a bind fails", run.timesStruck(Fault.FAILED_BIND) > 0);
  }

  @Property(seed = "9")
  void restartsLoseNothing(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, RESTARTS, NOTICE, FAULTS);

    arose("a restart", !run.history().of(History.Kind.RESTARTED).isEmpty());
    Set<Instant> restarts =
        run.history().of(History.Kind.RESTARTED).stream()
            .map(History.Event::at)
            .collect(Collectors.toSet());
    arose(
        "a crash while evicting",
        run.evictions().stream().map(History.Event::at).anyMatch(restarts::contains));
  }

  @Property(seed = "13")
  void anEvictionFailsNoJob(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, RESTARTS, FAULTS);

    arose("a Job loses a pod", sent(run, "Untrack"));
    arose("one is spared after all", sent(run, "Retrack"));
  }

  @Property(seed = "11", tries = 5)
  void aSeedGivesTheSameRunEveryTime(@ForAll("seeds") long seed) {
    assertThat(RandomCluster.play(seed, FAULTS).history().events())
        .isNotEmpty()
        .isEqualTo(RandomCluster.play(seed, FAULTS).history().events());
  }

  private static boolean sent(View run, String write) {
    return run.history().of(History.Kind.SENT).stream()
        .anyMatch(sent -> sent.detail().equals(write));
  }

  private static String workloadOf(String pod) {
    return pod.substring(0, pod.lastIndexOf('-'));
  }
}
