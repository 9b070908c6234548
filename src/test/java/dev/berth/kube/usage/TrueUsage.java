package dev.berth.kube.usage;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Pods;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The manual's definitions, worked out afresh from the simulated API server after each write. It
 * shares no code with the meter, knows nothing of the planner, and is never down.
 */
final class TrueUsage {
  /** {@code kind} is queue, namespace or partition. */
  record Figure(String kind, String name, String resource, String measure) {}

  private final ApiServer api;
  private final List<String> resources;
  private final Map<Figure, Double> sums = new HashMap<>();
  private Map<Figure, Double> rates = Map.of();
  private Map<String, PodInfo> onNodes = Map.of();
  private Instant at;
  int evictions;

  TrueUsage(ApiServer api, Instant start, List<String> resources) {
    this.api = api;
    this.resources = resources;
    at = start;
  }

  Map<Figure, Double> sums() {
    return sums;
  }

  /** The cluster was as last seen until now. */
  void look(Instant now) {
    double hours = hoursBetween(at, now);
    rates.forEach((figure, rate) -> sums.merge(figure, rate * hours, Double::sum));
    at = now;
    Map<String, PodInfo> before = onNodes;
    onNodes = new HashMap<>();
    api.facts().pods().stream()
        .filter(Pods::isOnNode)
        .forEach(pod -> onNodes.put(pod.ref().uid(), pod));
    before.values().stream()
        .filter(pod -> !Pods.isTerminating(pod) && api.wasEvicted(pod.ref()))
        .forEach(this::lose);
    rates = new HashMap<>();
    resources.forEach(this::rate);
  }

  private void lose(PodInfo pod) {
    evictions++;
    Instant since = pod.status().runningSince();
    for (String resource : since == null ? List.<String>of() : resources) {
      add(sums, pod, resource, "lost", amount(pod, resource) * hoursBetween(since, at));
    }
  }

  private void rate(String resource) {
    Map<String, Double> used = new TreeMap<>();
    onNodes.values().forEach(pod -> used.merge(queueOf(pod), amount(pod, resource), Double::sum));
    double borrowed = 0;
    for (PodInfo pod : onNodes.values()) {
      double share = Math.min(1, guarantee(queueOf(pod), resource) / used.get(queueOf(pod)));
      if (amount(pod, resource) > 0) {
        add(rates, pod, resource, "entitled", amount(pod, resource) * share);
        add(rates, pod, resource, "borrowed", amount(pod, resource) * (1 - share));
        borrowed += amount(pod, resource) * (1 - share);
      }
    }
    api.facts().pods().stream()
        .filter(Pods::isWaiting)
        .forEach(pod -> add(rates, pod, resource, "waited", amount(pod, resource)));

    double spare =
        api.facts().nodes().stream().mapToDouble(it -> amount(it.allocatable(), resource)).sum();
    Map<String, Double> idle = new TreeMap<>();
    for (QueueSpec queue : api.facts().queues()) {
      double guarantee = guarantee(queue.name(), resource);
      spare -= guarantee;
      idle.put(queue.name(), Math.max(0, guarantee - used.getOrDefault(queue.name(), 0.0)));
      add(rates, queue.name(), resource, "guaranteed", guarantee);
    }
    double allIdle = idle.values().stream().mapToDouble(it -> it).sum();
    double lent = Math.min(allIdle, borrowed - Math.max(0, spare));
    if (lent > 1e-9) {
      idle.forEach((queue, its) -> add(rates, queue, resource, "lent", lent * its / allIdle));
    }
  }

  private void add(Map<Figure, Double> to, PodInfo pod, String resource, String what, double more) {
    to.merge(new Figure("namespace", pod.ref().namespace(), resource, what), more, Double::sum);
    add(to, queueOf(pod), resource, what, more);
  }

  private void add(
      Map<Figure, Double> to, String queue, String resource, String what, double more) {
    to.merge(new Figure("partition", "default", resource, what), more, Double::sum);
    for (String name = queue; name != null; ) {
      to.merge(new Figure("queue", name, resource, what), more, Double::sum);
      QueueSpec spec = api.facts().queue(name);
      name = spec == null ? null : spec.parent();
    }
  }

  private String queueOf(PodInfo pod) {
    return api.facts().queue(pod.ref().namespace()) == null ? "default" : pod.ref().namespace();
  }

  private double guarantee(String queue, String resource) {
    QueueSpec spec = api.facts().queue(queue);
    Amount amount = spec == null ? null : spec.guarantee().get(resource);
    return amount == null ? 0 : amount(Resources.of(resource, amount.resolve(0)), resource);
  }

  private static double amount(PodInfo pod, String resource) {
    return amount(pod.spec().requests(), resource);
  }

  private static double amount(Resources amounts, String resource) {
    return amounts.get(resource) / (resource.equals("cpu") ? 1000.0 : 1);
  }

  private static double hoursBetween(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 3_600_000.0;
  }
}
