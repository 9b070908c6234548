package dev.berth.core.state;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Says which pods a node needs in order to work, and so are never victims. Any tenant can write an
 * owner reference, so what the agents of a node may keep from others is small.
 */
public final class NodeAgents {
  private static final String DEFAULT_QUEUE = "default";
  private static final int SYSTEM_CRITICAL = 2_000_000_000;
  private static final int SHARE_DIVISOR = 4;
  private static final Resources LEAST_ALLOWANCE =
      Resources.of(Map.of(Resources.CPU, 1_000L, Resources.MEMORY, 2L << 30, Resources.PODS, 16L));

  private NodeAgents() {}

  /** Whether it is bound, and an agent of its node. */
  public static boolean isRunningAgent(Pod pod) {
    return pod.isBound() && isAgentOn(pod, requireNonNull(pod.node()));
  }

  /** Whether it is, or would be, an agent that has no other node to go to. */
  public static boolean isDaemonOn(Pod pod, Node node) {
    return isOfDaemonSet(pod.info()) && isAgentOn(pod, node);
  }

  /** Whether it is an agent of the node, or would be once there. */
  static boolean isAgentOn(Pod pod, Node node) {
    if (!mayBeAgent(pod)) {
      return false;
    }
    List<Pod> older =
        Stream.concat(node.boundPods().stream(), node.heldPods().stream())
            .filter(other -> mayBeAgent(other) && Pod.BY_AGE.compare(other, pod) < 0)
            .sorted(Pod.BY_AGE)
            .toList();
    Resources left = allowanceOf(node);
    Resources leftToTenants = LEAST_ALLOWANCE;
    for (Pod other : older) {
      if (fits(other, left, leftToTenants)) {
        left = left.minus(other.footprint());
        leftToTenants =
            belongsInDefaultQueue(other) ? leftToTenants : leftToTenants.minus(other.footprint());
      }
    }
    return fits(pod, left, leftToTenants);
  }

  private static boolean fits(Pod pod, Resources left, Resources leftToTenants) {
    return pod.footprint().fitsIn(left)
        && (belongsInDefaultQueue(pod)
            || LEAST_ALLOWANCE.names().stream()
                .allMatch(name -> pod.footprint().get(name) <= leftToTenants.get(name)));
  }

  /** The tests that do not depend on the node. */
  public static boolean mayBeAgent(Pod pod) {
    boolean daemon = isOfDaemonSet(pod.info());
    boolean critical = pod.info().spec().priority() >= SYSTEM_CRITICAL;
    return (daemon || critical)
        && pod.hasUnit()
        && ((daemon && critical) || belongsInDefaultQueue(pod))
        && !pod.requests().hasExtended()
        && standsAlone(pod)
        && !keepsOthersOff(pod);
  }

  public static boolean isOfDaemonSet(PodInfo pod) {
    Owner owner = pod.owner();
    return owner != null && owner.kind().equals("DaemonSet");
  }

  /** A running pod that names a queue which cannot take it is merely charged there. */
  private static boolean belongsInDefaultQueue(Pod pod) {
    Refusal problem = pod.queueProblem();
    return pod.account().name().equals(DEFAULT_QUEUE)
        && (problem == null || problem.reason() == Reason.PARTITION_FORBIDDEN);
  }

  /** Its gang or its driver could not be evicted without it. */
  private static boolean standsAlone(Pod pod) {
    return !pod.unit().isGang()
        && pod.options().minPods() == null
        && pod.workload().driver() == null;
  }

  /** However small, such a pod could keep a whole node from other tenants. */
  private static boolean keepsOthersOff(Pod pod) {
    List<String> own = List.of(pod.ref().namespace());
    return pod.isIsolated()
        || pod.constraints().antiAffinity().stream()
            .anyMatch(
                term ->
                    !own.containsAll(term.pods().namespaces())
                        || !term.pods().namespaceLabels().equals(LabelSelector.NOTHING));
  }

  private static Resources allowanceOf(Node node) {
    Resources allocatable = node.allocatable();
    Map<String, Long> share = new HashMap<>();
    allocatable.names().forEach(name -> share.put(name, allocatable.get(name) / SHARE_DIVISOR));
    return Resources.of(share).max(LEAST_ALLOWANCE);
  }
}
