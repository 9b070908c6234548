package dev.berth.core.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A node.
 *
 * @param allocatable includes {@link Resources#PODS}
 * @param schedulable ready and not cordoned
 * @param ready whether its kubelet reports it ready
 * @param createdAt in whole seconds, by the API server's clock
 */
public record NodeInfo(
    String name,
    Map<String, String> labels,
    List<Taint> taints,
    Resources allocatable,
    boolean schedulable,
    boolean ready,
    Instant createdAt,
    ScaleDownMarks marks) {
  /** An old node that is ready, and so cordoned if it is not schedulable. */
  public NodeInfo(
      String name,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      boolean schedulable) {
    this(name, labels, taints, allocatable, schedulable, true, Instant.EPOCH, ScaleDownMarks.NONE);
  }

  public NodeInfo withCreation(Instant time) {
    return new NodeInfo(name, labels, taints, allocatable, schedulable, ready, time, marks);
  }

  public NodeInfo withMarks(ScaleDownMarks others) {
    return new NodeInfo(name, labels, taints, allocatable, schedulable, ready, createdAt, others);
  }
}
