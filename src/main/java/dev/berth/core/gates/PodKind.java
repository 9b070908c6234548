package dev.berth.core.gates;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What waiting pods have in common if, as a rule, they wait for the same thing. */
record PodKind(
    Account account,
    int priority,
    Resources requests,
    List<Constraints.DeviceClaim> deviceClaims,
    List<NodeSelector> selectors,
    List<Toleration> tolerations,
    @Nullable Integer gangSize,
    @Nullable String within) {
  static PodKind of(Unit unit) {
    Pod pod = unit.pods().get(0);
    return of(pod.info(), pod.options(), unit.account(), pod.priority());
  }

  static PodKind of(PodInfo pod, PodOptions options, Account account, int priority) {
    return new PodKind(
        account,
        priority,
        pod.spec().requests(),
        pod.spec().constraints().deviceClaims(),
        pod.spec().constraints().nodeSelectors(),
        pod.spec().constraints().tolerations(),
        options.minPods(),
        options.within());
  }
}
