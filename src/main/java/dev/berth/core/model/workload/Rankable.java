package dev.berth.core.model.workload;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.keys.PodKeys;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the rank knows of a unit, so that copies can be ranked by the same code. */
public interface Rankable {
  WorkloadKey workloadKey();

  Instant workloadCreatedAt();

  PodInfo oldestPod();

  int priority();

  /** The reservation that its label names. */
  default @Nullable String reservation() {
    String name = PodKeys.valueOf(oldestPod(), Keys.RESERVATION);
    return name == null || name.isEmpty() ? null : name;
  }

  /** Whether it only keeps room for a reservation. */
  default boolean isStandIn() {
    return oldestPod().ref().isStandIn();
  }

  boolean isGang();

  /** Whether it is a pod that creates its own workers. */
  boolean isDriver();

  /** The gang that this pod is an extra of. */
  @Nullable Rankable gangAbove();

  Resources request();

  /** The device claims of its pods that other pods name too. */
  List<Demand.Shared> sharedClaims();

  /** What its pods say of {@code berth.dev/evictable}, where one "false" counts for all. */
  @Nullable Boolean evictable();

  /** Whether any pod is bound. The rank may ask this only of a unit that is not evictable. */
  boolean isRunning();

  boolean belongsInRank();

  boolean isEntitled();

  void setEntitled(boolean covered);

  void setRank(int place);
}
