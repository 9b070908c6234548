package dev.berth.core.usage.meter;

import dev.berth.core.model.Resources;

/** What one pod counts for, from one change of it to the next. */
public record Charge(
    String partition, String queue, String namespace, Stage stage, Resources requests) {
  public enum Stage {
    WAITING,
    ON_NODE,
    /** On a node of a partition that it did not ask for, where it can only borrow. */
    GUEST,
    /** Past its grace period on a node that is out of reach. It counts for nothing. */
    ABANDONED
  }

  Charge waitingIn(String asked) {
    return new Charge(asked, queue, namespace, Stage.WAITING, requests);
  }
}
