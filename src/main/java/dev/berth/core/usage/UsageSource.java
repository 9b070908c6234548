package dev.berth.core.usage;

import java.util.List;
import java.util.function.Consumer;

/** Serves the totals, to any thread but the planner's: a call may wait for the API server. */
public interface UsageSource {
  /** The totals cannot be reached now. The message names the cause. */
  final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Unavailable(String message, Throwable cause) {
      super(message, cause);
    }
  }

  /**
   * What a reading found beside the sheets.
   *
   * @param period as in {@link UsageReport}
   * @param problems as in {@link UsageReport}
   */
  record Reading(Span period, List<String> problems) {}

  /**
   * Hands over each sheet that overlaps the period, oldest first: days, and then the recent hours.
   * No two overlap. Keep none, since a year of them is large.
   *
   * @throws Unavailable if the store does not answer
   */
  Reading read(Span period, Consumer<Sheet> reader);

  /**
   * Sums up a period.
   *
   * @throws Unavailable if the store does not answer
   */
  default UsageReport report(UsageQuery query) {
    Summary summary = new Summary(query);
    return summary.report(read(query.period(), summary::add));
  }
}
