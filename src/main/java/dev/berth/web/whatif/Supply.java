package dev.berth.web.whatif;

import dev.berth.core.model.Resources;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.web.api.ApiError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * How a pod can ask for each resource of the cluster.
 *
 * @param plain what a plain request can get
 * @param classes by resource, the DeviceClasses whose devices only a claim can get
 */
record Supply(Set<String> plain, Map<String, List<String>> classes) {
  /** Each takes a forecast of its own. */
  private static final int MOST_WAYS = 3;

  static Supply of(Planner planner) {
    Lookup lookup = new Lookup(planner);
    Set<String> plain = new TreeSet<>(lookup.resourcesOfNodes());
    Map<String, List<String>> classes = new TreeMap<>();
    lookup
        .stockedDeviceClasses()
        .forEach(
            (name, resource) -> {
              // Every class serves the name made from its own, but only behind a feature gate.
              if (name.equals(lookup.deviceClassServing(resource))
                  && !resource.contains(".kubernetes.io/")) {
                plain.add(resource);
              } else {
                classes.computeIfAbsent(resource, unused -> new ArrayList<>()).add(name);
              }
            });
    return new Supply(plain, classes);
  }

  /** A misspelt resource would otherwise pass for a request that evicts nobody. */
  void require(Resources wanted) {
    Set<String> offered = new TreeSet<>(plain);
    offered.addAll(classes.keySet());
    offered.remove(Resources.PODS);
    for (String resource : wanted.names()) {
      if (!offered.contains(resource)) {
        throw new ApiError(
            400,
            "No node offers %s to a pod. They offer %s"
                .formatted(resource, offered.isEmpty() ? "nothing" : String.join(", ", offered)));
      }
    }
  }

  /** Each has the class to claim, for those resources that it does not request plainly. */
  List<Map<String, String>> waysToAskFor(Resources wanted) {
    return IntStream.range(0, MOST_WAYS).mapToObj(turn -> way(wanted, turn)).distinct().toList();
  }

  private Map<String, String> way(Resources wanted, int turn) {
    Map<String, String> claimed = new TreeMap<>();
    for (String resource : wanted.names()) {
      List<String> its = classes.getOrDefault(resource, List.of());
      int index = Math.min(plain.contains(resource) ? turn - 1 : turn, its.size() - 1);
      if (index >= 0) {
        claimed.put(resource, its.get(index));
      }
    }
    return claimed;
  }
}
