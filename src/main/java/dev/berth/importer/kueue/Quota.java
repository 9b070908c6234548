package dev.berth.importer.kueue;

import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A quota of one resource in one partition.
 *
 * @param guarantee null if the quota is guaranteed in another partition, and only limits this one
 * @param borrowing how far above {@code nominal} it may go; null for no limit
 */
record Quota(@Nullable BigDecimal guarantee, BigDecimal nominal, @Nullable BigDecimal borrowing) {
  Quota plus(Quota other) {
    return new Quota(
        guarantee == null
            ? other.guarantee
            : guarantee.add(Objects.requireNonNullElse(other.guarantee, BigDecimal.ZERO)),
        nominal.add(other.nominal),
        borrowing == null || other.borrowing == null ? null : borrowing.add(other.borrowing));
  }

  Quota asLimitOnly() {
    return new Quota(null, nominal, borrowing);
  }

  Quota withBorrowing(@Nullable BigDecimal limit) {
    return new Quota(guarantee, nominal, limit);
  }

  /** With no cohort above it there is nothing to borrow. */
  @Nullable BigDecimal max(boolean inCohort) {
    if (!inCohort) {
      return nominal;
    }
    return borrowing == null ? null : nominal.add(borrowing);
  }
}
