package dev.berth.core.model;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quantities for a table's cell. A share of the memory is seldom a round number of bytes. */
public final class TableAmounts {
  private static final List<String> UNITS = List.of("", "Ki", "Mi", "Gi", "Ti");
  private static final Pattern LONG = Pattern.compile("([0-9]{6,})(|Ki|Mi|Gi)");
  private static final BigDecimal STEP = BigDecimal.valueOf(1024);

  private TableAmounts() {}

  /** Such as {@code cpu=2,memory=76.8Gi}, in the map's order. */
  public static String line(Map<String, String> quantities) {
    return quantities.entrySet().stream()
        .map(it -> it.getKey() + "=" + rounded(it.getKey(), it.getValue()))
        .collect(Collectors.joining(","));
  }

  /** Bytes that take six digits or more get a larger unit and two decimals. */
  public static String rounded(String resource, String quantity) {
    Matcher parts = LONG.matcher(quantity);
    if (!Resources.isInBytes(resource) || !parts.matches()) {
      return quantity;
    }
    BigDecimal amount = new BigDecimal(parts.group(1));
    int unit = UNITS.indexOf(parts.group(2));
    for (; unit < UNITS.size() - 1 && amount.compareTo(STEP) >= 0; unit++) {
      amount = amount.divide(STEP);
    }
    return amount.setScale(2, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString()
        + UNITS.get(unit);
  }
}
