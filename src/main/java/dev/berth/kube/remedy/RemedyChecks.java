package dev.berth.kube.remedy;

import dev.berth.core.decision.Advice;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.remedy.RemedySearch;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;

/** One search for a remedy, on the caller's thread. */
public final class RemedyChecks {
  /** Each try plans the whole cluster afresh, so with more pods no search would end in time. */
  static final int MOST_PODS = 20_000;

  private static final Logger LOG = Logger.getLogger(RemedyChecks.class);

  private RemedyChecks() {}

  /** For the planner's thread. Empty if the cluster is too large. */
  public static Optional<PlannerCopy> copy(Planner planner) {
    return Copying.atOnce(planner, MOST_PODS);
  }

  /** Empty if there is nothing better than the hint. */
  public static Optional<Advice> check(
      PlannerCopy copy, PodRef pod, String hint, BooleanSupplier outOfTime) {
    try {
      return RemedySearch.find(copy, pod, outOfTime).map(remedy -> remedy.adviceOr(hint));
    } catch (RuntimeException | AssertionError defect) {
      LOG.errorf(
          defect,
          "The search for a remedy for pod %s failed. It ran on a copy, so the planner goes on",
          pod);
      return Optional.empty();
    }
  }
}
