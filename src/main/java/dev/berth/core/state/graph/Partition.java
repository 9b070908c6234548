package dev.berth.core.state.graph;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** A pool of nodes, with what they offer. */
public final class Partition {
  private final String name;
  private final Map<String, Resources> offeredBeside = new HashMap<>();
  @Nullable PartitionSpec spec;
  Resources capacity = Resources.NONE;

  Partition(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** Null for the default partition. */
  public @Nullable PartitionSpec spec() {
    return spec;
  }

  /** Its part of {@link Topology#capacity}. */
  public Resources capacity() {
    return capacity;
  }

  /** Everything allocatable on its nodes that offer this resource. */
  public Resources offeredBeside(String resource) {
    return offeredBeside.getOrDefault(resource, Resources.NONE);
  }

  void count(Node node, BinaryOperator<Resources> change) {
    for (String resource : node.allocatable().names()) {
      offeredBeside.merge(resource, node.allocatable(), change);
    }
  }
}
