package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The step of a refusal that says how long the budgets in the asker's way will hold. */
public final class BudgetDeadlineStep {
  private static final String DEADLINE = "budgetDeadline";

  private BudgetDeadlineStep() {}

  /** {@code queue} is the borrower's, and {@code deadline} is in whole seconds. */
  public static Step of(String queue, Duration deadline) {
    return Step.of(Step.Kind.QUEUE, queue, Step.State.INFO, "its budgets have a deadline")
        .withFigures(List.of(Figure.duration(DEADLINE, deadline)));
  }

  public static @Nullable Step among(List<Step> steps) {
    Step last = steps.isEmpty() ? null : steps.get(steps.size() - 1);
    return last != null
            && last.figures().stream().anyMatch(figure -> figure.name().equals(DEADLINE))
        ? last
        : null;
  }

  public static Duration deadlineOf(Step step) {
    return Duration.ofSeconds(Figures.amountOf(DEADLINE, step.figures()));
  }

  static Instant untilOf(Step dated) {
    return Instant.ofEpochSecond(Figures.amountOf("until", dated.figures()));
  }

  /** Says until when the budgets among these steps hold. Empty if they have no deadline. */
  static String clauseFor(List<Step> steps) {
    Step dated = among(steps);
    return dated == null
        ? ""
        : "; the budgets hold until " + untilOf(dated) + ", by eviction.budgetDeadline";
  }

  /** With the time at which one asker will have waited that long. */
  public static Step dated(Step step, Instant until) {
    return step.withFigures(
        List.of(Figure.duration(DEADLINE, deadlineOf(step)), Figure.time("until", until)));
  }
}
