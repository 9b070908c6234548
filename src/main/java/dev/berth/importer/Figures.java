package dev.berth.importer;

import dev.berth.core.model.Resources;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Numbers as a manifest has them. */
public final class Figures {
  private static final BigDecimal MI_IN_A_GI = BigDecimal.valueOf(1024);

  private Figures() {}

  /** Rounded down, so that shares that added up to 100 still do not exceed it. */
  public static String plain(BigDecimal number) {
    return number.setScale(6, RoundingMode.DOWN).stripTrailingZeros().toPlainString();
  }

  /** {@code amount} is in cores, MiB or devices. */
  public static String quantity(String resource, BigDecimal amount) {
    if (resource.equals(Resources.CPU)) {
      return plain(amount.setScale(3, RoundingMode.DOWN));
    }
    if (!resource.equals(Resources.MEMORY) || amount.signum() == 0) {
      return plain(amount.setScale(0, RoundingMode.DOWN));
    }
    return amount.remainder(MI_IN_A_GI).signum() == 0
        ? plain(amount.divideToIntegralValue(MI_IN_A_GI)) + "Gi"
        : plain(amount) + "Mi";
  }
}
