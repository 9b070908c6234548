package dev.berth.core.state.graph;

/**
 * Room on one node set aside for one pod until it is bound.
 *
 * @param sequence orders holds by when they were given
 */
public record Hold(Node node, long sequence, Stage stage) {
  public enum Stage {
    /** Leaving pods may still be in its room. */
    AWAITING_ROOM,
    /** Its own room is free. */
    ROOM_FREE,
    /** Its whole unit may start. */
    CLEARED,
    /** Filter has let the pod by, so kube-scheduler may bind it at any moment. */
    PASSED
  }

  public Hold at(Stage newStage) {
    return new Hold(node, sequence, newStage);
  }
}
