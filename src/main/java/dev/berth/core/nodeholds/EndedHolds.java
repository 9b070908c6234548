package dev.berth.core.nodeholds;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets go of nodes that are gone, and of those whose holder has started, gone or is left out. */
public final class EndedHolds implements Feature {
  private final NodeHolds holds;

  public EndedHolds(NodeHolds holds) {
    this.holds = holds;
  }

  @Override
  public void afterAdmission(News news) {
    drop();
  }

  @Override
  public void inReview() {
    drop();
  }

  private void drop() {
    if (holds.isEmpty()) {
      return;
    }
    for (NodeHold hold : List.copyOf(holds.all())) {
      boolean waits = hold.holder().anyPod(Pod::isWaiting);
      Refusal leftOut = hold.holder().leftOut();
      for (Node node : List.copyOf(hold.nodes())) {
        if (!waits || !node.isKnown() || !outlasts(leftOut, hold.causeOf(node))) {
          holds.release(node);
        }
      }
    }
  }

  /** A gang stays too big until the last of its nodes has arrived. */
  private static boolean outlasts(@Nullable Refusal leftOut, NodeHold.@Nullable Cause cause) {
    return leftOut == null
        || (cause == NodeHold.Cause.ARRIVAL
            && (leftOut.reason() == Reason.TOO_BIG || leftOut.reason() == Reason.NO_MATCHING_NODE));
  }
}
