package dev.berth.kube.config;

import static java.util.Objects.requireNonNull;

import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.watch.Mirror;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects of one kind. An invalid change leaves the last valid spec in force. */
final class DeclaredObjects<S, V> implements Mirror.Listener<Declared<S, V>> {
  private final ResourceKind<S, V> kind;
  private final PlannerLoop loop;

  // Written on the planner's thread, so that a status never speaks of a spec not yet planned with.
  private final Map<String, Declared<S, V>> byName = new ConcurrentSkipListMap<>();

  DeclaredObjects(ResourceKind<S, V> kind, PlannerLoop loop) {
    this.kind = kind;
    this.loop = loop;
  }

  ResourceKind<S, V> kind() {
    return kind;
  }

  @Override
  public void changed(@Nullable Declared<S, V> before, @Nullable Declared<S, V> after) {
    String name = requireNonNull(after == null ? before : after).name();
    loop.submit(
        planner -> {
          V earlier = valueOf(byName.get(name));
          V value =
              valueOf(
                  byName.compute(
                      name, (unused, old) -> after == null ? null : after.following(old)));
          if (!Objects.equals(value, earlier)) {
            kind.apply(planner, name, value);
          }
        });
  }

  /** To be called on the planner's thread. */
  List<WantedStatus> statuses(Planner planner) {
    if (byName.isEmpty()) {
      return List.of();
    }
    var wording = kind.wording(planner);
    return byName.values().stream()
        .map(object -> new WantedStatus(kind.type(), object, words -> wording.apply(object, words)))
        .toList();
  }

  /** In name order. Any thread may ask. */
  Stream<InvalidObject> invalid() {
    return byName.values().stream()
        .filter(object -> object.problem() != null)
        .map(
            object ->
                new InvalidObject(
                    kind.type(),
                    object.name(),
                    requireNonNull(object.problem()),
                    object.written().path("queue").asText("")));
  }

  private @Nullable V valueOf(@Nullable Declared<S, V> declared) {
    return declared == null ? null : declared.value();
  }
}
