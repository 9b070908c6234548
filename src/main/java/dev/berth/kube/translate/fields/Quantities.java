package dev.berth.kube.translate.fields;

import dev.berth.core.model.Resources;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts Kubernetes quantities to the core's units: millicores for cpu, else whole units. */
public final class Quantities {
  /** 32Ti. The requests of 250,000 such pods still add up in a {@code long}. */
  public static final long MOST_FOR_A_POD = 1L << 45;

  /** 1Pi. What 8,000 such nodes offer still adds up in a {@code long}. */
  public static final long MOST_FOR_A_NODE = 1L << 50;

  private static final BigDecimal SMALLEST = new BigDecimal("1e-9");
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

  private Quantities() {}

  /** Its value, kept within Kubernetes' own range: arithmetic on {@code 1e999999} takes long. */
  public static BigDecimal value(Quantity quantity) {
    BigDecimal value = quantity.getNumericalAmount();
    return value.signum() <= 0 ? BigDecimal.ZERO : value.max(SMALLEST).min(LARGEST);
  }

  /** Rounds up, as kube-scheduler does, and stops at {@code most}. */
  public static long inUnits(String resource, BigDecimal value, long most) {
    BigDecimal units = resource.equals(Resources.CPU) ? value.movePointRight(3) : value;
    return units.min(BigDecimal.valueOf(most)).setScale(0, RoundingMode.CEILING).longValueExact();
  }

  public static Map<String, BigDecimal> values(@Nullable Map<String, Quantity> quantities) {
    Map<String, BigDecimal> values = new HashMap<>();
    Fields.orEmpty(quantities)
        .forEach((resource, quantity) -> values.put(resource, value(quantity)));
    return values;
  }

  public static Resources resources(Map<String, BigDecimal> values, long most) {
    Map<String, Long> amounts = new HashMap<>();
    values.forEach((resource, value) -> amounts.put(resource, inUnits(resource, value, most)));
    return Resources.of(amounts);
  }
}
