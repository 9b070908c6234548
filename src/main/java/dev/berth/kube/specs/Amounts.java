package dev.berth.kube.specs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.kube.resources.Schemas;
import dev.berth.kube.translate.fields.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the amounts of a guarantee or a maximum, as numbers, quantities, shares or weights. */
final class Amounts {
  /** 8Pi. A thousand such guarantees still add up in a {@code long}. */
  private static final long MOST = 1L << 53;

  private static final Pattern AMOUNT = Pattern.compile(Schemas.AMOUNT);

  private Amounts() {}

  static Map<String, Amount> parse(String field, @Nullable Map<String, JsonNode> declared) {
    Map<String, Amount> amounts = new TreeMap<>();
    if (declared != null) {
      declared.forEach(
          (resource, value) -> {
            try {
              amounts.put(resource, parse(resource, value));
            } catch (IllegalArgumentException invalid) {
              throw new IllegalArgumentException(
                  "%s of %s is %s: %s".formatted(field, resource, value, invalid.getMessage()),
                  invalid);
            }
          });
    }
    return amounts;
  }

  private static Amount parse(String resource, JsonNode declared) {
    String text = declared.isNumber() || declared.isTextual() ? declared.asText() : "";
    if (!AMOUNT.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "use a quantity such as 16, 500m or 4Gi, a share such as 25%, or a weight such as 2w");
    }
    if (text.endsWith("%")) {
      return new Amount.Share(new BigDecimal(text.substring(0, text.length() - 1).strip()));
    }
    if (text.endsWith("w")) {
      return new Amount.Weight(new BigDecimal(text.substring(0, text.length() - 1)));
    }
    BigDecimal value = Quantities.value(new Quantity(text));
    boolean fraction = !resource.equals(Resources.CPU) && value.stripTrailingZeros().scale() > 0;
    if (fraction && Resources.isExtended(resource)) {
      throw new IllegalArgumentException("pods can request only whole numbers of it");
    }
    // 1.1Gi is not whole either, but means what its writer meant.
    if (!resource.equals(Resources.CPU) && !Resources.isExtended(resource) && text.endsWith("m")) {
      throw new IllegalArgumentException("m means thousandths of a byte, so use Mi or M");
    }
    long units = Quantities.inUnits(resource, value, MOST + 1);
    if (units > MOST) {
      throw new IllegalArgumentException("that is more than any cluster has");
    }
    return new Amount.Quantity(units);
  }
}
