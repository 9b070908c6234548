package dev.berth.core.queue.spec;

import dev.berth.core.model.Resources;
import java.math.BigDecimal;

/** A guarantee or a maximum of one resource, as it is declared. */
public sealed interface Amount {
  /** The amount in the resource's own unit, given what the parent has. */
  long resolve(long parentAmount);

  /** As a Queue writes it. */
  String format(String resource);

  /** A fixed amount: millicores for cpu, else whole units. */
  record Quantity(long value) implements Amount {
    public Quantity {
      if (value < 0) {
        throw new IllegalArgumentException("a quantity cannot be negative");
      }
    }

    @Override
    public long resolve(long parentAmount) {
      return value;
    }

    @Override
    public String format(String resource) {
      return Resources.format(resource, value);
    }
  }

  /** A part of what the siblings' quantities and shares leave of the parent's guarantee. */
  record Weight(BigDecimal value) implements Amount {
    public Weight {
      if (value.signum() < 0) {
        throw new IllegalArgumentException("a weight cannot be negative");
      }
    }

    /** Nothing by itself: its part is known only beside its siblings. */
    @Override
    public long resolve(long parentAmount) {
      return 0;
    }

    @Override
    public String format(String resource) {
      return value.toPlainString() + "w";
    }
  }

  /** A share of what the parent has, rounded down. */
  record Share(BigDecimal percent) implements Amount {
    public Share {
      if (percent.signum() < 0 || percent.compareTo(BigDecimal.valueOf(100)) > 0) {
        throw new IllegalArgumentException(
            "a share must be between 0% and 100%, not " + percent.toPlainString() + "%");
      }
    }

    @Override
    public long resolve(long parentAmount) {
      return percent.multiply(BigDecimal.valueOf(parentAmount)).movePointLeft(2).longValue();
    }

    @Override
    public String format(String resource) {
      return percent.toPlainString() + "%";
    }
  }
}
