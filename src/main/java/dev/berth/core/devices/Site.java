package dev.berth.core.devices;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceSelector.Match;
import dev.berth.core.model.devices.DeviceSelector.Verdict;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The devices that one node reaches, and which of them each request could have. */
final class Site {
  private static final int MOST_KEPT = 4;

  /**
   * A device that a request's selectors do not rule out.
   *
   * @param share what the request would take of a shareable one
   * @param failure why kube-scheduler would give up on coming to it
   */
  record Candidate(
      Listed device, Map<Counter, Long> share, boolean tolerated, @Nullable String failure) {
    boolean isUsable() {
      return tolerated && failure == null;
    }
  }

  final List<Pool> pools;
  private final NodeInfo node;
  private final List<Pool> partlyInReach;

  private final Matches matches;
  private final Steps steps;

  Site(NodeInfo node, List<Pool> nearby, Matches matches, Steps steps) {
    this.node = node;
    this.matches = matches;
    this.steps = steps;
    Predicate<Device> inReach = device -> device.isInReachOf(node);
    pools =
        nearby.stream()
            .filter(
                pool ->
                    pool.slices().stream()
                        .anyMatch(slice -> slice.devices().stream().anyMatch(inReach)))
            .sorted(
                Comparator.comparing(
                    pool -> pool.devices.stream().anyMatch(it -> it.device.slowToBind())))
            .toList();
    partlyInReach =
        pools.stream()
            .filter(pool -> !pool.devices.stream().allMatch(it -> inReach.test(it.device)))
            .toList();
  }

  /** A request for all devices cannot be met while any pool is being updated. */
  boolean isSound() {
    return pools.stream().allMatch(pool -> pool.sound);
  }

  /** In the order in which kube-scheduler tries them. */
  List<Candidate> candidatesFor(Alternative request) {
    List<Candidate> all = List.of();
    for (Pool pool : pools) {
      List<Candidate> its = candidatesIn(pool, request);
      if (partlyInReach.contains(pool)) {
        steps.spend(its.size());
        its = its.stream().filter(it -> it.device().device.isInReachOf(node)).toList();
      }
      if (!its.isEmpty() && !all.isEmpty()) {
        steps.spend((all.size() + its.size()) / 4);
        its = Stream.concat(all.stream(), its.stream()).toList();
      }
      all = its.isEmpty() ? all : its;
    }
    return all;
  }

  private List<Candidate> candidatesIn(Pool pool, Alternative request) {
    List<Candidate> found = pool.candidates.get(request);
    if (found == null) {
      steps.spend(pool.devices.size());
      long guesses = matches.guesses();
      found =
          pool.devices.stream()
              .map(device -> candidateOf(request, device))
              .filter(Objects::nonNull)
              .toList();
      if (pool.candidates.size() == MOST_KEPT) {
        pool.candidates.clear();
      }
      if (matches.guesses() == guesses) {
        pool.candidates.put(request, found);
      }
    }
    return found;
  }

  private @Nullable Candidate candidateOf(Alternative request, Listed device) {
    Match ofClass = device.classes.get(request.deviceClass());
    Match match =
        ofClass == null || ofClass.verdict() == Verdict.FAILS
            ? ofClass
            : matches.test(request.selectors(), device);
    if (match == null || match.verdict() == Verdict.DIFFERS) {
      return null;
    }
    if (match.verdict() == Verdict.FAILS) {
      return new Candidate(device, Map.of(), true, match.cause());
    }
    Map<Counter, Long> share = shareOf(request, device);
    boolean tolerated =
        device.taints.stream()
            .allMatch(taint -> request.tolerations().stream().anyMatch(it -> it.tolerates(taint)));
    return share == null ? null : new Candidate(device, share, tolerated, null);
  }

  /** Null if the device lacks the capacity, even while nobody has it. */
  private static @Nullable Map<Counter, Long> shareOf(Alternative request, Listed device) {
    Map<String, Capacity> all = device.device.capacity();
    if (request.capacity().isEmpty() && !device.device.shareable()) {
      return Map.of();
    }
    Map<Counter, Long> share = new HashMap<>();
    for (Map.Entry<String, Capacity> capacity : all.entrySet()) {
      Long taken = capacity.getValue().takenBy(request.capacity().get(capacity.getKey()));
      if (taken == null || taken > capacity.getValue().total()) {
        return null;
      }
      Counter meter = device.meters.get(capacity.getKey());
      if (meter != null) {
        share.put(meter, taken);
      }
    }
    return all.keySet().containsAll(request.capacity().keySet()) ? share : null;
  }
}
