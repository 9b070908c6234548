package dev.berth.core.rules;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** May this unit have the room that a search has found for it? */
public interface PlacementRule {
  /** For free room. There may be no fresh rank. */
  boolean allows(Unit unit, Map<Pod, Node> nodes);

  /** The same placement, another from {@code inFreeRoom}, or a refusal. The rank is fresh. */
  Verdict judge(Unit unit, Verdict.Placed placed, Supplier<@Nullable Map<Pod, Node>> inFreeRoom);
}
