package dev.berth.core.decision;

import dev.berth.core.model.Resources;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One number behind a decision, such as the cpu that was required. It becomes text only when read.
 *
 * @param name in lower camel case, such as {@code required} or {@code available}
 */
public record Figure(String name, @Nullable String resource, long amount, Measure measure) {
  /** What the amount counts. */
  public enum Measure {
    /** As in {@link Resources}. */
    QUANTITY,
    COUNT,
    SECONDS,
    /** Seconds since 1970. */
    TIME,
    /** Millionths of a whole. */
    SHARE
  }

  public static Figure quantity(String name, String resource, long amount) {
    return new Figure(name, resource, amount, Measure.QUANTITY);
  }

  /** One for each resource that there is some of. */
  public static List<Figure> quantities(String name, Resources amounts) {
    List<String> resources = amounts.names();
    Figure[] figures = new Figure[resources.size()];
    for (int i = 0; i < figures.length; i++) {
      figures[i] = quantity(name, resources.get(i), amounts.get(resources.get(i)));
    }
    return List.of(figures);
  }

  public static Figure count(String name, long count) {
    return new Figure(name, null, count, Measure.COUNT);
  }

  public static Figure duration(String name, Duration duration) {
    return new Figure(name, null, duration.toSeconds(), Measure.SECONDS);
  }

  /** Rounded up to a whole second. */
  public static Figure time(String name, Instant time) {
    return new Figure(
        name, null, time.getEpochSecond() + (time.getNano() > 0 ? 1 : 0), Measure.TIME);
  }

  public static Figure share(String name, double share) {
    return new Figure(name, null, Math.round(share * 1e6), Measure.SHARE);
  }

  /** Such as {@code 1500m}, {@code 4Gi}, {@code 3}, {@code 300s} or {@code 12.5%}. */
  public String value() {
    return switch (measure) {
      case QUANTITY -> Resources.format(resource == null ? "" : resource, amount);
      case COUNT -> Long.toString(amount);
      case SECONDS -> amount + "s";
      case TIME -> Instant.ofEpochSecond(amount).toString();
      case SHARE -> BigDecimal.valueOf(amount, 4).stripTrailingZeros().toPlainString() + "%";
    };
  }

  @Override
  public String toString() {
    return name + (resource == null ? "" : " " + resource) + "=" + value();
  }
}
