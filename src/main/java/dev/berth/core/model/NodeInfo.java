package dev.berth.core.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node.
 *
 * @param allocatable includes {@link Resources#PODS}
 * @param createdAt in whole seconds, by the API server's clock
 * @param ready whether its kubelet reports it ready
 * @param attachLimits by CSI driver or in-tree plugin, for where its CSINode does not settle that
 * @param maintenance null unless it has that annotation
 */
public record NodeInfo(
    String name,
    Map<String, String> labels,
    List<Taint> taints,
    Resources allocatable,
    Instant createdAt,
    boolean cordoned,
    boolean ready,
    ScaleDownMarks marks,
    Map<String, Integer> attachLimits,
    @Nullable MaintenanceTime maintenance) {

  /** With no attach limits of its own, and no maintenance. */
  public NodeInfo(
      String name,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      Instant createdAt,
      boolean cordoned,
      boolean ready,
      ScaleDownMarks marks) {
    this(name, labels, taints, allocatable, createdAt, cordoned, ready, marks, Map.of(), null);
  }

  /** An old node that is ready, and so cordoned if it is not schedulable. */
  public NodeInfo(
      String name,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      boolean schedulable) {
    this(name, labels, taints, allocatable, Instant.EPOCH, !schedulable, true, ScaleDownMarks.NONE);
  }

  /** Ready and not cordoned. Any other node is closed, except to the pods that tolerate that. */
  public boolean schedulable() {
    return ready && !cordoned;
  }

  public NodeInfo withCreation(Instant time) {
    return new NodeInfo(
        name, labels, taints, allocatable, time, cordoned, ready, marks, attachLimits, maintenance);
  }

  public NodeInfo withMarks(ScaleDownMarks others) {
    return new NodeInfo(
        name,
        labels,
        taints,
        allocatable,
        createdAt,
        cordoned,
        ready,
        others,
        attachLimits,
        maintenance);
  }

  public NodeInfo withMaintenance(@Nullable MaintenanceTime time) {
    return new NodeInfo(
        name, labels, taints, allocatable, createdAt, cordoned, ready, marks, attachLimits, time);
  }
}
