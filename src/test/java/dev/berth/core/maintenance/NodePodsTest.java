package dev.berth.core.maintenance;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.NodeWarning;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import java.time.Instant;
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
  void aMaintenanceOfNextWeekBringsNoEvictionForward() {
    Instant time = START.plus(ofMinutes(30));
    rig.nodes(
            node.withMaintenance(MaintenanceTime.of(time)),
            node("later", "r", cpus(8)).withMaintenance(MaintenanceTime.of(time.plus(ofDays(7)))))
        .add(pod("work", cpus(1)).gracePeriod(ofMinutes(1)).on("n"))
        .addEach(100, i -> pod("other-" + i, Resources.NONE).on("later"))
        .after(ofMinutes(1));

    assertThat(rig.planner.view().maintenance())
        .filteredOn(it -> it.node().equals("n"))
        .map(MaintenanceView::nextNotice)
        .containsExactly(time.minusMillis(90_050));
  }

  @Test
  void amongManyPodsOnlyTheNodesThatAreDueAreLookedAtInEveryReview() {
    NodeInfo far = node("far", "r", cpus(8));
    rig.nodes(far.withMaintenance(MaintenanceTime.of(START.plus(ofDays(7)))))
        .addEach(20_000, i -> pod("other-" + i, Resources.NONE).unmanaged().on("far"))
        .nodes(node.withMaintenance(MaintenanceTime.of(START.plusSeconds(92))))
        .add(pod("work", cpus(1)).gracePeriod(ofMinutes(1)).on("n"))
        .after(ofSeconds(1))
        .add(pod("new", Resources.NONE).unmanaged().on("far"));
    assertThat(rig.victims()).isEmpty();

    for (int second = 2; second < 5; second++) {
      rig.planner.askForReview();
      assertThat(rig.after(ofSeconds(1)).victims()).containsExactly("work");
      assertThat(rig.planner.view().maintenance().get(0).pods()).isEqualTo(20_000);
    }
    assertThat(rig.after(ofSeconds(1)).planner.view().maintenance().get(0).pods())
        .isEqualTo(20_001);
    assertThat(rig.nodes(node).after(ofSeconds(1)).victims()).isEmpty();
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
