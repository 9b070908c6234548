package dev.berth.core.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pod's spec demands of its node, besides room.
 *
 * @param nodeSelectors all must match: its node selector and its required node affinity
 * @param claims the names of its volume claims, generic ephemeral ones too
 * @param spread only the {@code DoNotSchedule} constraints
 * @param preferredNodes its preferred node affinity
 * @param sizeOfPeerWishes as {@link #sizeOfPeerRules}, for its preferred pod (anti-)affinity and
 *     soft spread
 * @param mounts what else it says of its volumes
 */
public record Constraints(
    List<NodeSelector> nodeSelectors,
    List<Toleration> tolerations,
    List<HostPort> hostPorts,
    List<String> claims,
    List<PeerTerm> affinity,
    List<PeerTerm> antiAffinity,
    List<Spread> spread,
    List<Preference> preferredNodes,
    int sizeOfPeerWishes,
    Mounts mounts,
    List<DeviceClaim> deviceClaims) {
  public static final Constraints NONE =
      new Constraints(
          List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
          0);

  /** For a pod whose only volumes are claims that it names. */
  public Constraints(
      List<NodeSelector> nodeSelectors,
      List<Toleration> tolerations,
      List<HostPort> hostPorts,
      List<String> claims,
      List<PeerTerm> affinity,
      List<PeerTerm> antiAffinity,
      List<Spread> spread,
      List<Preference> preferredNodes,
      int sizeOfPeerWishes) {
    this(
        nodeSelectors,
        tolerations,
        hostPorts,
        claims,
        affinity,
        antiAffinity,
        spread,
        preferredNodes,
        sizeOfPeerWishes,
        Mounts.NONE,
        List.of());
  }

  /**
   * One of {@code spec.resourceClaims}.
   *
   * @param source the name of a ResourceClaim, or of a template
   */
  public record DeviceClaim(String name, String source, boolean fromTemplate) {}

  /** A port on the node. The address {@code 0.0.0.0} stands for all. */
  public record HostPort(String address, String protocol, int port) {
    public static final String ANY_ADDRESS = "0.0.0.0";

    public boolean conflictsWith(HostPort other) {
      return port == other.port
          && protocol.equals(other.protocol)
          && (address.equals(other.address)
              || address.equals(ANY_ADDRESS)
              || other.address.equals(ANY_ADDRESS));
    }

    @Override
    public String toString() {
      return port + "/" + protocol;
    }
  }

  /** Pods with these labels, in a namespace that is either listed or selected. */
  public record PodSelector(
      LabelSelector labels, List<String> namespaces, LabelSelector namespaceLabels) {
    public static PodSelector inNamespace(String namespace, LabelSelector labels) {
      return new PodSelector(labels, List.of(namespace), LabelSelector.NOTHING);
    }

    public int size() {
      return Math.max(1, labels.size() + namespaceLabels.size() - 1)
          + namespaces.size() / Requirement.VALUES_PER_TEST;
    }
  }

  /** A required pod affinity or anti-affinity term. */
  public record PeerTerm(PodSelector pods, String topologyKey) {
    @Override
    public String toString() {
      return "{" + pods.labels() + "} over " + topologyKey;
    }
  }

  /** A hard topology spread constraint; {@code minDomains} is 1 where the pod gives none. */
  public record Spread(
      PodSelector pods,
      String topologyKey,
      int maxSkew,
      int minDomains,
      boolean honorsNodeAffinity,
      boolean honorsTaints) {}

  /** One term of preferred node affinity. */
  public record Preference(int weight, NodeSelector.Term term) {}

  public Constraints tolerating(Toleration added) {
    List<Toleration> all = Stream.concat(tolerations.stream(), Stream.of(added)).toList();
    return new Constraints(
        nodeSelectors,
        all,
        hostPorts,
        claims,
        affinity,
        antiAffinity,
        spread,
        preferredNodes,
        sizeOfPeerWishes,
        mounts,
        deviceClaims);
  }

  public Constraints claiming(List<DeviceClaim> devices) {
    return new Constraints(
        nodeSelectors,
        tolerations,
        hostPorts,
        claims,
        affinity,
        antiAffinity,
        spread,
        preferredNodes,
        sizeOfPeerWishes,
        mounts,
        devices);
  }

  /** Without its node selector and required node affinity. */
  public Constraints onAnyNode() {
    return new Constraints(
        List.of(),
        tolerations,
        hostPorts,
        claims,
        affinity,
        antiAffinity,
        spread,
        preferredNodes,
        sizeOfPeerWishes,
        mounts,
        deviceClaims);
  }

  /** Without what it demands of other pods. */
  public Constraints besideAnyPod() {
    return new Constraints(
        nodeSelectors,
        tolerations,
        List.of(),
        claims,
        List.of(),
        List.of(),
        List.of(),
        preferredNodes,
        sizeOfPeerWishes,
        mounts,
        deviceClaims);
  }

  /** Whether it has a claim or a disk that bears on its node. */
  public boolean hasVolumes() {
    return !claims.isEmpty() || mounts.hasDisks();
  }

  /** Whether kube-scheduler's own scores should choose among the nodes that pass. */
  public boolean hasWishes() {
    return sizeOfPeerWishes > 0 || !preferredNodes.isEmpty();
  }

  /** How well the node meets its preferences. An untolerated soft taint outweighs them all. */
  public int liking(NodeInfo node) {
    int liking = toleratesSoftTaints(node) ? 0 : Integer.MIN_VALUE / 2;
    for (Preference preference : preferredNodes) {
      liking += preference.term().matches(node) ? preference.weight() : 0;
    }
    return liking;
  }

  /** About how many tests it takes to judge a node by its name, labels and taints. */
  public int sizeOfNodeRules() {
    int size = tolerations.size() / 4;
    for (NodeSelector selector : nodeSelectors) {
      for (NodeSelector.Term term : selector.terms()) {
        size += term.size();
      }
    }
    for (Preference preference : preferredNodes) {
      size += preference.term().size();
    }
    return size;
  }

  /** About how many tests it takes to judge another pod by all its required terms. */
  public int sizeOfPeerRules() {
    return podSelectors().mapToInt(PodSelector::size).sum();
  }

  /** For about how many plain pods it counts in kube-scheduler's line. */
  public int weightInLine() {
    // With wishes it is scored on a whole sample of nodes.
    return (hasWishes() ? 4 : 1) + sizeOfPeerRules() + sizeOfPeerWishes + sizeOfNodeRules() / 16;
  }

  /** Those of its required terms. */
  public Stream<PodSelector> podSelectors() {
    return affinity.isEmpty() && antiAffinity.isEmpty() && spread.isEmpty()
        ? Stream.empty()
        : Stream.concat(
            Stream.concat(affinity.stream(), antiAffinity.stream()).map(PeerTerm::pods),
            spread.stream().map(Spread::pods));
  }

  public boolean selects(NodeInfo node) {
    return unmetSelector(node) == null;
  }

  public @Nullable NodeSelector unmetSelector(NodeInfo node) {
    for (NodeSelector selector : nodeSelectors) {
      if (!selector.matches(node)) {
        return selector;
      }
    }
    return null;
  }

  /**
   * Whether the node is cordoned or not ready, and the pod does not tolerate that. A node that is
   * not ready, and has yet to be tainted for it, may get either taint.
   */
  public boolean isShutOutOf(NodeInfo node) {
    if (node.cordoned() && !tolerates(Taint.CORDON)) {
      return true;
    }
    if (node.ready()) {
      return false;
    }
    List<Taint> shown = Taint.NOT_READY.stream().filter(node.taints()::contains).toList();
    return !(shown.isEmpty() ? Taint.NOT_READY : shown).stream().allMatch(this::tolerates);
  }

  /** False if it is shut out of every node that is cordoned or not ready. */
  public boolean mayUseClosedNodes() {
    return tolerates(Taint.CORDON) || Taint.NOT_READY.stream().anyMatch(this::tolerates);
  }

  /** The first of the node's taints that forbids the pod. */
  public @Nullable Taint forbiddingTaint(NodeInfo node) {
    return untolerated(node, false);
  }

  /** Whether none of the node's taints forbids the pod. */
  public boolean toleratesHardTaints(NodeInfo node) {
    return forbiddingTaint(node) == null;
  }

  /** Whether none of the node's taints discourages the pod. */
  public boolean toleratesSoftTaints(NodeInfo node) {
    return untolerated(node, true) == null;
  }

  private @Nullable Taint untolerated(NodeInfo node, boolean soft) {
    for (Taint taint : node.taints()) {
      if ((taint.effect() == Taint.Effect.PREFER_NO_SCHEDULE) == soft && !tolerates(taint)) {
        return taint;
      }
    }
    return null;
  }

  private boolean tolerates(Taint taint) {
    return tolerations.stream().anyMatch(toleration -> toleration.tolerates(taint));
  }
}
