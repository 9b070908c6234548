package dev.berth.importer.objects;

import dev.berth.core.model.Resources;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import dev.berth.kube.resources.Schemas;
import dev.berth.kube.translate.fields.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Kubernetes quantities as exact numbers of cores, bytes or devices, and back. */
public final class Amounts {
  private Amounts() {}

  /** Whether a Queue can count it. {@code pods} and made-up credits are not such resources. */
  public static boolean isCountable(String resource) {
    return resource.matches("cpu|memory|ephemeral-storage|hugepages-.+")
        || resource.matches(Schemas.EXTENDED_RESOURCE);
  }

  public static void leaveOut(String resource, Field where, Import result) {
    where.use();
    result.leaveOut(
        where.title(), "Berth counts only resources that pods request, and not " + resource);
  }

  /** Rounded down to what pods can request. */
  public static BigDecimal read(String resource, Field field) {
    String text = field.text();
    if (!text.matches(Schemas.AMOUNT) || text.endsWith("%") || text.endsWith("w")) {
      throw field.invalid("must be a quantity such as 16, 500m or 4Gi");
    }
    return Quantities.value(new Quantity(text))
        .setScale(resource.equals(Resources.CPU) ? 3 : 0, RoundingMode.DOWN);
  }

  public static String write(String resource, BigDecimal amount) {
    BigDecimal rest = amount;
    String unit = "";
    if (!resource.equals(Resources.CPU) && !Resources.isExtended(resource) && rest.signum() > 0) {
      for (String larger : List.of("Ki", "Mi", "Gi")) {
        BigDecimal[] parts = rest.divideAndRemainder(BigDecimal.valueOf(1024));
        if (parts[1].signum() != 0) {
          break;
        }
        rest = parts[0];
        unit = larger;
      }
    }
    return Figures.plain(rest) + unit;
  }
}
