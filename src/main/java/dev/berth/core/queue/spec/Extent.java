package dev.berth.core.queue.spec;

import dev.berth.core.model.Resources;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** An amount on a cluster of unknown size: so many units, plus a percentage of the capacity. */
record Extent(BigDecimal units, BigDecimal percent) {
  static final Extent NOTHING = new Extent(BigDecimal.ZERO, BigDecimal.ZERO);
  static final Extent CLUSTER = new Extent(BigDecimal.ZERO, BigDecimal.valueOf(100));

  /** Null for a weight, and for a share of what is not known. */
  static @Nullable Extent of(@Nullable Amount amount, @Nullable Extent whole) {
    if (amount instanceof Amount.Quantity quantity) {
      return new Extent(BigDecimal.valueOf(quantity.value()), BigDecimal.ZERO);
    }
    if (amount instanceof Amount.Share share && whole != null) {
      BigDecimal part = share.percent().movePointLeft(2);
      return new Extent(whole.units.multiply(part), whole.percent.multiply(part));
    }
    return null;
  }

  Extent plus(Extent other) {
    return new Extent(units.add(other.units), percent.add(other.percent));
  }

  /** Whether it is the larger on a cluster of any size. */
  boolean exceeds(Extent other) {
    int byUnits = units.compareTo(other.units);
    int byPercent = percent.compareTo(other.percent);
    return byUnits >= 0 && byPercent >= 0 && byUnits + byPercent > 0;
  }

  String format(String resource) {
    String fixed =
        Resources.format(resource, units.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    if (percent.signum() == 0) {
      return fixed;
    }
    String share = percent.round(MathContext.DECIMAL32).stripTrailingZeros().toPlainString();
    return (units.signum() == 0 ? "" : fixed + " + ") + share + "% of the cluster";
  }
}
