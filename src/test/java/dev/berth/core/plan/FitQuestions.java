package dev.berth.core.plan;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodSpec;
import dev.berth.core.placement.Arrivals;
import dev.berth.core.placement.EmptyCluster;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Asks a planner's own searches where a waiting pod fits. */
public final class FitQuestions {
  private final Planner planner;
  private final ClusterState state;
  private final Placer placer;

  public FitQuestions(Planner planner) {
    this.planner = planner;
    state = planner.parts().state;
    placer = new Placer(state, new Arrivals(InstantSource.system()));
  }

  public boolean knows(String podUid, String node) {
    return state.pod(podUid) != null && state.topology().node(node) != null;
  }

  /** The nodes on which the pod would be admitted and placed, were each the only one on offer. */
  public Set<String> nodesFor(String uid, FitContext context) {
    state.regroup();
    Set<String> names = new TreeSet<>();
    // Outside a search, selectors that have taken long are only guessed at.
    state
        .work()
        .within(Integer.MAX_VALUE, null, () -> findNodes(List.of(state.pod(uid)), context, names));
    return names;
  }

  private void findNodes(List<Pod> pod, FitContext context, Set<String> names) {
    state.devices().survey(pod.get(0), state.topology().nodes(), charge -> true);
    state.devices().measure(pod.get(0), state);
    if (pod.get(0).unit().problem() == null
        && state.volumes().problemOf(pod.get(0)) == null
        && pod.get(0).demand().problem() == null
        && new EmptyCluster(state, FitContext.SOON).refusalOf(pod) == null) {
      for (Node node : state.topology().nodes()) {
        if (placer.placeAmong(Set.of(node), pod, context) != null) {
          names.add(node.name());
        }
      }
    }
  }

  /** The same for a planner that misreads the pod's spec in this way. */
  public Set<String> nodesFor(String uid, FitContext context, UnaryOperator<PodSpec> misreading) {
    PodInfo truth = state.pod(uid).info();
    planner.putPod(truth.withSpec(misreading.apply(truth.spec())));
    Set<String> names = nodesFor(uid, context);
    planner.putPod(truth);
    return names;
  }
}
