package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Keys;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What node holds mean to a waiting unit. */
final class HeldNodes {
  private HeldNodes() {}

  /** For a unit that only other units' node holds keep waiting. */
  static Finding against(Ask ask, Refusal refusal) {
    List<NodeHold> holds = ask.state().nodeHolds().against(ask.unit());
    Optional<Instant> latestNeed =
        holds.stream()
            .map(NodeHold::neededAt)
            .filter(Objects::nonNull)
            .filter(ask.now()::isBefore)
            .max(Comparator.naturalOrder());
    String backfill =
        latestNeed
            .map(
                time ->
                    " Work whose "
                        + Keys.EXPECTED_RUNTIME
                        + " ends by "
                        + time
                        + " may use held room.")
            .orElse("");
    return new Finding(
        refusal.detail(),
        "It starts when other nodes have room, or the hold ends." + backfill,
        holds.stream()
            .limit(Step.SAMPLE)
            .map(hold -> stepOf(hold, Step.State.REJECTED, ask.now()))
            .toList());
  }

  /** Adds the nodes that are held for the unit, or why there are none. */
  static Finding addOwn(Ask ask, Finding finding) {
    NodeHolds holds = ask.state().nodeHolds();
    NodeHold hold = holds.of(ask.unit());
    Integer denied = holds.percentDeniedTo(ask.unit());
    if (hold != null) {
      int nodes = hold.nodes().size();
      String text = (nodes == 1 ? "1 node is" : nodes + " nodes are") + " held for it";
      return with(finding, text, stepOf(hold, Step.State.INFO, ask.now()));
    }
    if (denied == null) {
      return finding;
    }
    String text =
        "no nodes are held for it, since %d%% of the cluster would then be held, and starvation.maxHeldShare is %d%%"
            .formatted(denied, ask.state().policy().starvation().maxHeldPercent());
    return with(finding, text, Step.of(Step.Kind.LIMIT, "maxHeldShare", Step.State.REJECTED, text));
  }

  private static Finding with(Finding finding, String text, Step step) {
    List<Step> steps = new ArrayList<>(finding.steps());
    steps.add(step);
    String detail = finding.detail().isEmpty() ? text : finding.detail() + "; " + text;
    return new Finding(detail, finding.remedy(), finding.blanks(), steps);
  }

  private static Step stepOf(NodeHold hold, Step.State state, Instant now) {
    WorkloadKey workload = hold.holder().workload().key();
    Instant neededAt = hold.neededAt();
    Step nodes =
        Step.of(Step.Kind.NODES, "NodeHeld", state, "held for it")
            .covering(
                hold.nodes().size(),
                hold.nodes().stream().limit(Step.SAMPLE).map(Node::name).toList());
    return Step.of(Step.Kind.WORKLOAD, workload.name(), state, "nodes are held for it")
        .in(workload.namespace())
        .withFigures(
            neededAt == null || !neededAt.isAfter(now)
                ? List.of()
                : List.of(Figure.duration("neededIn", Duration.between(now, neededAt))))
        .withChildren(List.of(nodes));
  }
}
