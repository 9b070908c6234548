package dev.berth.core.plan;

import dev.berth.core.Facts;
import dev.berth.core.model.PodInfo;
import dev.berth.core.state.ClusterState;

/** Does to a planner what a defect might. */
public final class Defects {
  private Defects() {}

  public static void leaveATrialOpen(Planner planner) {
    planner.putNode(Facts.node("n", "r", Facts.cpus(1)));
    PodInfo pod = Facts.pod("p", Facts.cpus(1)).on("n").info();
    planner.putPod(pod);
    ClusterState state = planner.parts().state;
    state.ledger().trial().hurry(state.pod(pod.ref().uid()));
  }
}
