package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.state.NodeHold;
import dev.berth.core.state.WorkloadKey;
import java.util.List;

/** What node holds mean to a waiting unit. */
final class HeldNodes {
  private static final int HOLDS_SHOWN = 5;

  private HeldNodes() {}

  /** For a unit that only other units' node holds keep waiting. */
  static Finding against(Ask ask, Refusal refusal) {
    List<NodeHold> holds = ask.state().nodeHolds().against(ask.unit());
    return new Finding(
        refusal.detail(),
        "It starts when other nodes have room, or the hold ends.",
        holds.stream().limit(HOLDS_SHOWN).map(HeldNodes::stepOf).toList());
  }

  private static Step stepOf(NodeHold hold) {
    WorkloadKey workload = hold.holder().workload().key();
    return Step.of(
            Step.Kind.WORKLOAD, workload.name(), Step.State.REJECTED, "nodes are held for it")
        .in(workload.namespace())
        .withFigures(List.of(Figure.count("nodes", hold.nodes().size())));
  }
}
