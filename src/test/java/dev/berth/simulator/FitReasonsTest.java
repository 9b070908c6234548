package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Volume;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rules about other pods are blamed only where the room is there without them. */
class FitReasonsTest {

  @Test
  void aSpreadIsNotBlamedWhereItsOwnRackHasNoRoom() {
    Workload web = deployment("team", "web", 2).cpu(4).annotation(Keys.WITHIN, "rack");
    web.needs(
        it ->
            it.spread(
                new Constraints.Spread(web.ownPods(), PeerFilters.HOSTNAME, 2, 1, true, false)));

    View view =
        cluster(Nodes.named("n", 2).cpu(4).inRacksOf(1).withHostnames())
            .submit(web)
            .runUntilQuiet()
            .view();

    assertThat(view.reasons(web)).containsExactly(Reason.NO_ROOM);
  }

  @Test
  void maxPerNodeIsNotBlamedWhereDevicesAreShort() {
    Workload web =
        deployment("team", "web", 2)
            .annotation(Keys.MAX_PER_NODE, "2")
            .needs(it -> it.devices(Gpus.claim(1, "large")));

    View view =
        cluster(Nodes.named("n", 1).devices(List.of("large", "small")))
            .apply(Gpus.deviceClass(false))
            .submit(web)
            .runUntilQuiet()
            .view();

    assertThat(view.reasons(web)).containsExactly(Reason.NO_ROOM);
  }

  @Test
  void portsAreNotBlamedWhereAGangLacksAttachments() {
    Workload gang =
        Workload.job("team", "gang", 2)
            .gang()
            .needs(it -> it.hostPort(80))
            .needs(it -> it.volume(Volume.ofEachPod("data")));

    View view =
        cluster(Nodes.named("n", 2).attaching(1))
            .submit(
                deployment("team", "first", 1).needs(it -> it.volume(Volume.ofEachPod("other"))))
            .runFor(MOMENT)
            .submit(gang)
            .runUntilQuiet()
            .view();

    assertThat(view.reasons(gang)).containsExactly(Reason.NO_ROOM);
  }
}
