package dev.berth.core.model.storage;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import java.util.List;

/** The nodes whose labels meet any one term. With no terms there are none. */
public record Reach(List<LabelSelector> terms) {
  public static final Reach EVERYWHERE = of(LabelSelector.EVERYTHING);

  public static Reach of(LabelSelector labels) {
    return new Reach(List.of(labels));
  }

  public boolean includes(NodeInfo node) {
    for (LabelSelector term : terms) {
      if (term.matches(node.labels())) {
        return true;
      }
    }
    return false;
  }
}
