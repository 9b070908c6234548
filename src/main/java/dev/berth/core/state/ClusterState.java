package dev.berth.core.state;

import dev.berth.core.model.ClaimInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.ClusterGraph;
import dev.berth.core.state.graph.Partitions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that the planner knows: the graph, and the indexes and notes that are kept beside it. */
public final class ClusterState extends ClusterGraph {
  private final Indexes indexes;
  private final NodeMatches nodeMatches;
  private final FlakyNodes flakyNodes = new FlakyNodes();
  private final Lifetimes lifetimes = new Lifetimes(workloads());
  private final NodeHolds nodeHolds;
  private final Map<List<String>, ClaimInfo> claims = new HashMap<>();

  /** For a cluster of one partition, whose nodes nobody holds. */
  public ClusterState(Assignment.Rule queues) {
    this(queues, Partitions.Rule.NONE, NodeHolds.Rule.STRICT);
  }

  public ClusterState(
      Assignment.Rule queues, Partitions.Rule partitions, NodeHolds.Rule heldNodes) {
    this(queues, partitions, heldNodes, new Indexes());
  }

  private ClusterState(
      Assignment.Rule queues,
      Partitions.Rule partitions,
      NodeHolds.Rule heldNodes,
      Indexes indexes) {
    super(queues, partitions, indexes);
    nodeHolds = new NodeHolds(changes(), lifetimes, heldNodes);
    this.indexes = indexes;
    nodeMatches = new NodeMatches(indexes.work);
  }

  public Work work() {
    return indexes.work;
  }

  public PodIndex index() {
    return indexes.pods;
  }

  public Budgets budgets() {
    return indexes.budgets;
  }

  public Occupancy occupancy() {
    return indexes.occupancy(pods());
  }

  public NodeMatches nodeMatches() {
    return nodeMatches;
  }

  public FlakyNodes flakyNodes() {
    return flakyNodes;
  }

  public Lifetimes lifetimes() {
    return lifetimes;
  }

  public NodeHolds nodeHolds() {
    return nodeHolds;
  }

  /** Asks again which queue each pod of the namespace belongs to. */
  public void reassign(String namespace) {
    reassign(index().inNamespace(namespace));
  }

  /** For a managed pod. It is not taken in. */
  public Newcomer readNew(PodInfo info) {
    Membership membership = membershipOf(info);
    PodOptions options = membership.optionsOf(info);
    return new Newcomer(
        info, membership.workload(), options, assign(info, membership, options.priority()));
  }

  public @Nullable ClaimInfo claim(String namespace, String name) {
    return claims.get(List.of(namespace, name));
  }

  public void putClaim(ClaimInfo claim) {
    if (!claim.equals(claims.put(List.of(claim.namespace(), claim.name()), claim))) {
      changes().changeSupply();
    }
  }

  public void removeClaim(String namespace, String name) {
    claims.remove(List.of(namespace, name));
    changes().changeSupply();
  }

  public void labelNamespace(String namespace, Map<String, String> labels) {
    if (index().labelNamespace(namespace, labels)) {
      changes().wantReview();
    }
  }
}
