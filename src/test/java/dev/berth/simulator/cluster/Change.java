package dev.berth.simulator.cluster;

import java.util.function.Consumer;

/** One watch event. Those of one kind arrive in order; the kinds overtake each other. */
public record Change(Kind kind, Consumer<Watcher> content) {
  public enum Kind {
    NODE,
    POD,
    CONTROLLER,
    BUDGET,
    NAMESPACE,
    QUEUE,
    PARTITION,
    RESERVATION,
    POLICY
  }

  public void tell(Watcher watcher) {
    content.accept(watcher);
  }
}
