package dev.berth.core.allocate;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.devices.Devices;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a waiting unit's devices count as, where that depends on the nodes that it may
 * use.
 */
final class DeviceCharges {
  /** Each such pod is tested against all the others. */
  private static final int MOST_ON_THE_NETWORK = 256;

  private final ClusterState state;
  private final QueueTree queues;
  private final SearchBudget budget;

  DeviceCharges(ClusterState state, QueueTree queues, SearchBudget budget) {
    this.state = state;
    this.queues = queues;
    this.budget = budget;
  }

  /** Surveys nodes as far as the budget goes, and changes the pods' figures to what was found. */
  void update(Unit unit) {
    if (!hasDevices(unit)) {
      return;
    }
    Devices devices = state.devices();
    List<Pod> pods = unit.unplacedPods();
    if (pods.stream().anyMatch(devices::needsSurvey)) {
      budget.run(unit, () -> survey(pods));
    }
    pods.stream()
        .filter(pod -> !pod.demand().isFixed() || !pod.demand().shared().isEmpty())
        .forEach(pod -> devices.measure(pod, state));
  }

  /**
   * What keeps the unit out of the rank: a claim that cannot be used, or a survey that is not done.
   */
  @Nullable Refusal refusalOf(Unit unit) {
    if (!hasDevices(unit)) {
      return null;
    }
    Devices devices = state.devices();
    List<Pod> pods = unit.unplacedPods();
    for (Pod pod : pods) {
      String problem = pod.demand().problem();
      if (problem != null) {
        return new Refusal(Reason.DEVICE_CLAIM, problem);
      }
    }
    if (pods.size() > MOST_ON_THE_NETWORK
        && pods.stream().map(devices::of).filter(it -> it != null && it.mayUseTheNetwork()).count()
            > MOST_ON_THE_NETWORK) {
      return new Refusal(
          Reason.TOO_MANY_RULES,
          "a gang may have %d pods that claim devices which no one node has"
              .formatted(MOST_ON_THE_NETWORK));
    }
    return pods.stream().allMatch(pod -> pod.demand().isMeasured())
        ? null
        : Refusal.of(Reason.SEARCHING);
  }

  private static boolean hasDevices(Unit unit) {
    return unit.anyPod(pod -> !pod.demand().equals(Demand.NONE));
  }

  private boolean survey(List<Pod> pods) {
    for (Pod pod : pods) {
      if (state.devices().needsSurvey(pod)) {
        NodeMatches.Of matches = state.nodeMatches().of(pod.constraints());
        List<Node> nodes =
            state.topology().nodes().stream()
                .filter(
                    node ->
                        (state.partitionRule().admits(pod, node, true) || mayFallBackTo(node, pod))
                            && matches.unmetSelector(node) == null)
                .toList();
        state
            .devices()
            .survey(
                pod,
                nodes,
                most -> queues.blocking(pod.account(), account -> Resources.NONE, most) == null);
      }
    }
    return true;
  }

  private static boolean mayFallBackTo(Node node, Pod pod) {
    return pod.unit().choices().stream()
        .anyMatch(choice -> choice.partition().equals(node.partition().name()));
  }
}
