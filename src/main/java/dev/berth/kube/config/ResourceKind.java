package dev.berth.kube.config;

import dev.berth.core.plan.Planner;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A custom resource whose objects are read each by itself, unlike the Queues of a tree.
 *
 * @param <S> its spec as written
 * @param <V> the core's record of it
 */
interface ResourceKind<S, V> {
  Class<? extends HasMetadata> type();

  /** Called on the watch's thread. */
  Declared<S, V> read(GenericKubernetesResource object);

  /** Tells the planner that another spec is in force, or none. */
  void apply(Planner planner, String name, @Nullable V value);

  /** Takes the figures of the moment. The result words the statuses later, on another thread. */
  BiFunction<Declared<S, V>, Statuses, Object> wording(Planner planner);
}
