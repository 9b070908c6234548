package dev.berth.kube.devices;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Kubernetes quantity. Two are equal if their values are. */
final class Amount implements Comparable<Amount> {
  private static final Pattern FORM =
      Pattern.compile("([+-]?)0*+(\\d*+)(?:\\.(\\d*+))?([KMGTPE]i|[numkMGTPE]|[eE]([+-]?\\d++))?");
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);
  private static final int LONGEST = 64;
  private static final int LARGEST_EXPONENT = 99;

  private final BigDecimal value;
  private final boolean integer;
  private final boolean cutOff;

  private Amount(BigDecimal value, boolean integer, boolean cutOff) {
    this.value = value;
    this.integer = integer && value.abs().compareTo(LARGEST) <= 0;
    this.cutOff = cutOff;
  }

  static Amount of(long whole) {
    return new Amount(BigDecimal.valueOf(whole), true, false);
  }

  static Amount ofThousandths(long amount) {
    return new Amount(
        BigDecimal.valueOf(amount, 3), amount % 1000 == 0, amount >= CelSelector.MOST_CAPACITY);
  }

  /** Null unless Kubernetes takes the text for a quantity. */
  static @Nullable Amount parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (text.isEmpty() || !parts.matches()) {
      return null;
    }
    if (text.length() > LONGEST
        || (parts.group(5) != null
            && Math.abs(Double.parseDouble(parts.group(5))) > LARGEST_EXPONENT)) {
      throw Meter.tooCostly();
    }
    String fraction = Objects.requireNonNullElse(parts.group(3), "");
    String suffix = Objects.requireNonNullElse(parts.group(4), "");
    BigDecimal unit = new Quantity("1" + suffix).getNumericalAmount();
    BigDecimal size = new BigDecimal("0" + parts.group(2) + "." + fraction).multiply(unit);
    int digits = Math.max(1, parts.group(2).length()) + fraction.length();
    // As in Kubernetes, it goes by how it is written: 1000m, 1.5Gi and 100Ti are no integers.
    boolean integer;
    if (suffix.endsWith("i")) {
      size = size.min(LARGEST);
      integer = fraction.isEmpty() && digits + (unit.toBigInteger().bitLength() - 1) * 3 / 10 <= 14;
    } else {
      integer = digits <= 18 && unit.stripTrailingZeros().scale() + fraction.length() <= 0;
    }
    size = size.scale() > 9 ? size.setScale(9, RoundingMode.UP) : size;
    return new Amount(parts.group(1).equals("-") ? size.negate() : size, integer, false);
  }

  /** Whether the true amount may be larger. */
  boolean isCutOff() {
    return cutOff;
  }

  boolean isInteger() {
    return integer;
  }

  long asInteger() {
    if (!integer) {
      throw Overloads.failure("the quantity is not an integer");
    }
    return value.longValueExact();
  }

  double asApproximateFloat() {
    return value.doubleValue();
  }

  long sign() {
    return value.signum();
  }

  Amount plus(Amount other) {
    return new Amount(value.add(other.value), integer && other.integer, false);
  }

  Amount minus(Amount other) {
    return new Amount(value.subtract(other.value), integer && other.integer, false);
  }

  @Override
  public int compareTo(Amount other) {
    return value.compareTo(other.value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Amount amount && compareTo(amount) == 0;
  }

  @Override
  public int hashCode() {
    return value.stripTrailingZeros().hashCode();
  }

  @Override
  public String toString() {
    return value.stripTrailingZeros().toPlainString();
  }
}
