package dev.berth.core.state;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** All that the rank knows of a unit, so that copies can be ranked by the same code. */
public interface Rankable {
  WorkloadKey workloadKey();

  Instant workloadCreatedAt();

  PodInfo oldestPod();

  int priority();

  boolean isGang();

  /** Whether it is a pod that creates its own workers. */
  boolean isDriver();

  /** The gang that this pod is an extra of. */
  @Nullable Rankable gangAbove();

  Resources request();

  boolean belongsInRank();

  boolean isEntitled();

  void setEntitled(boolean covered);

  void setRank(int place);
}
