package dev.berth.core.maintenance;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.NodeWarning;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.view.MaintenanceView.Obstacle;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What belongs to a node itself: its daemons, and its Events. */
class NodePodsTest {
  private final NodeInfo node = node("n", "r", cpus(8));
  private final PlannerRig rig = new PlannerRig();

  private void annotate(String text) {
    rig.nodes(node.withMaintenance(MaintenanceTime.parse(text))).after(ofMinutes(1));
  }

  @Test
  void daemonsAndStaticPodsStayAndDoNotCount() {
    annotate(START.plus(ofMinutes(5)).toString());
    rig.add(
        pod("logs", cpus(1)).ownedBy("DaemonSet", "logs").on("n"),
        pod("proxy", cpus(1)).ownedBy("DaemonSet", "proxy").unmanaged().on("n"),
        pod("static", cpus(1)).ownedBy("Node", "n").unmanaged().on("n"),
        pod("foreign", cpus(1)).unmanaged().on("n"),
        pod("large", cpus(3)).ownedBy("DaemonSet", "large").on("n"),
        pod("new", cpus(1)).ownedBy("DaemonSet", "new").aged(-1));

    rig.after(ofMinutes(3));

    assertThat(rig.nodeOf("new")).isEqualTo("n");
    assertThat(rig.victims()).containsExactly("large");
    assertThat(rig.planner.view().maintenance())
        .singleElement()
        .matches(it -> it.pods() == 2 && it.obstacles().equals(Map.of(Obstacle.UNMANAGED, 1)));
  }

  @Test
  void eachBadTimeIsWarnedOfOnceAndEvictsNothing() {
    rig.nodes(node).add(pod("work", cpus(1)).on("n"));

    for (String text : new String[] {"soon", "soon", "2029-01-01T00:30:00Z", "2029-01-01T00:30Z"}) {
      annotate(text);
      rig.planner.askForReview();
      rig.after(ofMinutes(10));
    }

    assertThat(rig.nodeWarnings)
        .extracting(NodeWarning::reason)
        .containsExactly("InvalidMaintenanceTime", "MaintenanceTimePassed");
    assertThat(rig.victims()).isEmpty();
  }
}
