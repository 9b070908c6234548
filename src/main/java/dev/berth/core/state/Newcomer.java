package dev.berth.core.state;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.state.graph.Assignment;

/** A pod that is being created, read as it will be once the watch shows it. */
public record Newcomer(
    PodInfo info,
    Resources requests,
    WorkloadKey workload,
    PodOptions options,
    Assignment assignment) {
  /** Whether it cannot start until somebody changes something, or a booked window opens. */
  public boolean hasProblem() {
    return options.problem() != null
        || assignment.problem() != null
        || info.spec().gated()
        || PodKeys.valueOf(info, Keys.RESERVATION) != null;
  }
}
