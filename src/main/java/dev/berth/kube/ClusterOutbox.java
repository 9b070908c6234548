package dev.berth.kube;

import dev.berth.core.action.Action;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.action.NodeWarning;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.HoldLoss;
import dev.berth.kube.actuator.Actuator;
import dev.berth.kube.actuator.EventLane;
import dev.berth.kube.loop.Authority;
import dev.berth.metrics.Metrics;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Hands the planner's output to the actuator, the Events, the metrics and the log. What a standby
 * plans goes nowhere.
 */
record ClusterOutbox(
    Authority authority,
    Actuator actuator,
    EventLane events,
    Consumer<Decision> archive,
    Metrics metrics)
    implements Outbox {
  private static final Logger LOG = Logger.getLogger(ClusterOutbox.class);

  @Override
  public void act(Action action) {
    if (authority.mayAct()) {
      actuator.submit(action);
    }
  }

  @Override
  public void markNode(NodeMarking marking) {
    if (authority.mayAct()) {
      actuator.submit(marking);
    }
  }

  @Override
  public void warnOfNode(NodeWarning warning) {
    if (authority.mayAct()) {
      LOG.warnf("Node %s: %s", warning.node(), warning.message());
      actuator.submit(warning);
    }
  }

  @Override
  public void record(Decision decision) {
    // Also the evictions that are answered while Berth stops.
    archive.accept(decision);
    if (!authority.mayAct()) {
      return;
    }
    metrics.decided(decision);
    events.submit(decision);
    AuditLog.write(decision);
  }

  @Override
  public void workloadPlaced(String queue, int racks) {
    if (authority.mayAct()) {
      metrics.workloadPlaced(queue, racks);
    }
  }

  @Override
  public void nodeDroppedOut() {
    if (authority.mayAct()) {
      metrics.nodeDroppedOut();
    }
  }

  @Override
  public void holdLost(HoldLoss cause) {
    if (authority.mayAct()) {
      metrics.holdLost(cause);
    }
  }

  @Override
  public void fault(String workload, RuntimeException cause) {
    metrics.fault();
    LOG.errorf(cause, "Planning workload %s failed. The others go on", workload);
  }
}
