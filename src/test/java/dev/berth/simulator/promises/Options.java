package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.cluster.Facts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The options that hold in one queue: its own, else those of its nearest ancestor. */
final class Options {
  /** The queue first, then its ancestors. */
  final List<QueueSpec> path = new ArrayList<>();

  Options(Facts facts, String queue) {
    QueueSpec spec = Pools.specOf(facts, queue);
    while (spec != null && !path.contains(spec)) {
      path.add(spec);
      spec = spec.parent() == null ? null : Pools.specOf(facts, spec.parent());
    }
    if (spec != null) {
      // A ring is cut at each of its queues.
      path.subList(path.indexOf(spec) + 1, path.size()).clear();
    }
  }

  <V> Optional<V> get(Function<QueueOptions, @Nullable V> field) {
    return path.stream().map(QueueSpec::options).map(field).filter(Objects::nonNull).findFirst();
  }

  int ofQueue(Function<QueueOptions, @Nullable Integer> field) {
    return get(field).orElse(Integer.MAX_VALUE);
  }

  int ofUser(Function<UserLimits, @Nullable Integer> field) {
    return get(QueueOptions::users).map(field).orElse(Integer.MAX_VALUE);
  }

  String userOf(PodInfo pod) {
    return get(QueueOptions::users).map(users -> users.userOf(pod)).orElse("");
  }

  double weightOf(String user) {
    return get(QueueOptions::users).map(users -> users.weights().get(user)).orElse(1.0);
  }

  int priorityOf(PodInfo pod) {
    int own = pod.spec().priority();
    return own != 0 ? own : get(QueueOptions::defaultPriority).orElse(0);
  }

  boolean isPinned(Unit unit) {
    return pins(unit.pods);
  }

  boolean pins(List<PodInfo> pods) {
    List<String> said =
        pods.stream().map(pod -> pod.annotations().getOrDefault(Keys.EVICTABLE, "")).toList();
    return said.contains("false")
        || (!said.contains("true") && !get(QueueOptions::evictable).orElse(true));
  }

  boolean isTooLarge(PodInfo pod) {
    return pod.spec().requests().names().stream()
        .anyMatch(
            name ->
                pod.spec().requests().get(name)
                    > get(own -> own.limits().largestPod().get(name)).orElse(Long.MAX_VALUE));
  }

  boolean isTooLong(PodInfo pod) {
    Duration declared = Durations.parse("", pod.annotations().get(Keys.EXPECTED_RUNTIME));
    return declared != null
        && get(own -> own.limits().maxRuntime())
            .filter(most -> most.compareTo(declared) < 0)
            .isPresent();
  }

  boolean forbidsPlacementOf(PodInfo pod) {
    String asked = pod.annotations().get(Keys.PLACEMENT);
    List<Placement> allowed =
        get(QueueOptions::placements).map(QueueOptions.Placements::allowed).orElse(List.of());
    return asked != null
        && !allowed.isEmpty()
        && allowed.stream().noneMatch(placement -> placement.publicName().equals(asked));
  }
}
