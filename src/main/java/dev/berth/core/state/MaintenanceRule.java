package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Who may use a node that has a maintenance time. */
public interface MaintenanceRule {
  /** Such a node takes nobody. */
  MaintenanceRule STRICT =
      new MaintenanceRule() {
        @Override
        public boolean admits(Pod pod, Node node, Instant notBefore) {
          return false;
        }

        @Override
        public @Nullable Object likenessOf(Pod pod) {
          return null;
        }
      };

  /** For a pod that starts as soon as it may, but not before that time. */
  boolean admits(Pod pod, Node node, Instant notBefore);

  /** Equal for the pods that get the same answers. */
  @Nullable Object likenessOf(Pod pod);
}
