package dev.berth.core.eviction;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a search ran into that time or a budget's change could remove. */
public final class Obstacles {
  private boolean budget;
  private boolean budgetWithDeadline;
  private @Nullable Instant nextMaturity;
  private int refusals;

  void noteBudget(boolean hasDeadline) {
    budget = true;
    budgetWithDeadline |= hasDeadline;
    refusals++;
  }

  /** A victim was refused because of those taken before it, so another order might do. */
  void noteFairness() {
    refusals++;
  }

  void noteTooYoung(Instant maturesAt) {
    if (nextMaturity == null || maturesAt.isBefore(nextMaturity)) {
      nextMaturity = maturesAt;
    }
  }

  int refusals() {
    return refusals;
  }

  public boolean metBudget() {
    return budget;
  }

  public boolean metBudgetWithDeadline() {
    return budgetWithDeadline;
  }

  /** When the first unit that was too young will have run long enough. */
  public @Nullable Instant nextMaturity() {
    return nextMaturity;
  }
}
