package dev.berth.core.remedy;

import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import java.util.Optional;

/** Searches for the remedy of a planner that nothing else is using, with no limit of time. */
public final class Remedies {
  private Remedies() {}

  public static Optional<Remedy> of(Planner planner, PodRef pod) {
    return RemedySearch.find(
        Copying.atOnce(planner, Integer.MAX_VALUE).orElseThrow(), pod, () -> false);
  }
}
