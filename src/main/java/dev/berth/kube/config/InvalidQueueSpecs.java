package dev.berth.kube.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.kube.resources.Selector;
import dev.berth.kube.resources.SubmitterSettings;
import dev.berth.kube.specs.AccessSpecs;
import dev.berth.kube.specs.NamespaceSelectors;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads whose pods a refused spec is meant for, field by field, since any may be the bad one. */
final class InvalidQueueSpecs {
  private InvalidQueueSpecs() {}

  /** Empty for a Queue without a problem. */
  static Optional<InvalidQueue> read(Declared<?, ?> queue) {
    if (queue.problem() == null) {
      return Optional.empty();
    }
    JsonNode spec = queue.written();
    return Optional.of(
        new InvalidQueue(
            queue.name(),
            queue.problem(),
            queue.inForce() == null,
            spec.path("parent").textValue(),
            spec.path("namespaces").valueStream().map(JsonNode::asText).toList(),
            requireNonNullElse(
                ifValid(spec.path("submitters"), SubmitterSettings.class, AccessSpecs::submitters),
                Submitters.NOBODY),
            ifValid(
                spec.at("/namespaceQueues/namespaceSelector"),
                Selector.class,
                selector -> NamespaceSelectors.read("namespaceSelector", selector))));
  }

  /** A selector that is unclear takes in nobody, or one slip could stop the whole cluster. */
  private static <S, V> @Nullable V ifValid(JsonNode field, Class<S> type, Function<S, V> reading) {
    try {
      return field.isObject() ? reading.apply(Declared.JSON.convertValue(field, type)) : null;
    } catch (IllegalArgumentException invalid) {
      return null;
    }
  }
}
