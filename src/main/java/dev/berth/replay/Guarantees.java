package dev.berth.replay;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The leaf of each namespace of a trace, and what each such leaf is guaranteed of its resource. */
record Guarantees(Map<String, String> queues, SortedMap<String, Long> amounts) {
  /** The planner is asked, so that trees, weights, templates and mappings all count. */
  static Guarantees of(Configuration configuration, Trace trace, Fleet fleet) {
    Planner planner =
        configuration.plannerFor(trace, fleet, InstantSource.fixed(Instant.EPOCH), new Writes());
    Map<String, String> queues = new TreeMap<>();
    for (String namespace : trace.namespaces()) {
      PodInfo pod =
          new Run(0, new Job(namespace, 0, 0, 1, Resources.NONE, 0), false)
              .newPods(Instant.EPOCH)
              .get(0);
      planner.putPod(pod);
      planner.plan(() -> {});
      queues.put(namespace, requireNonNull(new Lookup(planner).queueOf(pod.ref())));
      planner.removePod(pod.ref());
    }
    SortedMap<String, Long> amounts = new TreeMap<>();
    String resource = trace.resource();
    planner.queueReports().stream()
        .filter(queue -> queues.containsValue(queue.name()))
        .forEach(queue -> amounts.put(queue.name(), queue.guarantee().getOrDefault(resource, 0L)));
    return new Guarantees(queues, amounts);
  }

  String queueOf(Job job) {
    return requireNonNull(queues.get(job.namespace()));
  }

  List<String> namespacesOf(String queue) {
    return queues.keySet().stream()
        .filter(namespace -> queue.equals(queues.get(namespace)))
        .toList();
  }
}
