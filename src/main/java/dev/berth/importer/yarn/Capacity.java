package dev.berth.importer.yarn;

import dev.berth.core.model.Resources;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A capacity as written: one figure for every resource, or a vector.
 *
 * @param vector by the resources' names in Kubernetes
 */
record Capacity(@Nullable Part uniform, SortedMap<String, Part> vector) {
  static final BigDecimal HUNDRED = BigDecimal.valueOf(100);
  static final Capacity UNSET = new Capacity(null, new TreeMap<>());

  private static final Pattern PART = Pattern.compile("(" + Setting.NUMBER + ")\\s*(\\S{0,2})");
  private static final Map<String, BigDecimal> IN_MI =
      Map.of(
          "Ki", new BigDecimal("0.0009765625"),
          "Mi", BigDecimal.ONE,
          "Gi", BigDecimal.valueOf(1 << 10),
          "Ti", BigDecimal.valueOf(1 << 20),
          "M", new BigDecimal("0.95367431640625"),
          "G", new BigDecimal("953.67431640625"),
          "T", new BigDecimal("953674.31640625"));
  private static final BigDecimal MOST = BigDecimal.valueOf(1L << 33);

  enum Mode {
    PERCENT,
    WEIGHT,
    ABSOLUTE
  }

  /** An absolute value is in cores, MiB or devices. */
  record Part(Mode mode, BigDecimal value) {
    String text(String resource) {
      return switch (mode) {
        case PERCENT -> Figures.plain(value) + "%";
        case WEIGHT -> Figures.plain(value) + "w";
        case ABSOLUTE -> Figures.quantity(resource, value);
      };
    }
  }

  static Capacity parse(Setting setting, Import result) {
    String text = setting.text();
    return text.startsWith("[") && text.endsWith("]")
        ? parseVector(setting, text.substring(1, text.length() - 1), result)
        : new Capacity(part(setting, text, Mode.PERCENT, false), new TreeMap<>());
  }

  static Capacity parseVector(Setting setting, String entries, Import result) {
    SortedMap<String, Part> vector = new TreeMap<>();
    for (String entry : Setting.items(entries)) {
      int equals = entry.indexOf('=');
      if (equals < 0) {
        throw setting.invalid("expected resources such as memory=10240,vcores=12");
      }
      String name = entry.substring(0, equals).strip();
      Optional<String> resource = resourceCalled(name);
      if (resource.isEmpty()) {
        result.leaveOut(setting.key() + ": " + name, Names.NO_SUCH_RESOURCE);
        continue;
      }
      boolean memory = resource.get().equals(Resources.MEMORY);
      Part part = part(setting, entry.substring(equals + 1).strip(), Mode.ABSOLUTE, memory);
      if (vector.put(resource.get(), part) != null) {
        throw setting.invalid(name + " is given twice");
      }
    }
    return new Capacity(null, vector);
  }

  Optional<Part> of(String resource) {
    return Optional.ofNullable(uniform == null ? vector.get(resource) : uniform);
  }

  List<Mode> modes() {
    return uniform == null
        ? vector.values().stream().map(Part::mode).distinct().toList()
        : List.of(uniform.mode());
  }

  static Optional<String> resourceCalled(String name) {
    return switch (name) {
      case "memory", "memory-mb" -> Optional.of(Resources.MEMORY);
      case "vcores" -> Optional.of(Resources.CPU);
      default -> Names.extendedResource(name);
    };
  }

  private static Part part(Setting setting, String text, Mode ifBare, boolean memory) {
    Matcher matcher = PART.matcher(text);
    if (!matcher.matches()) {
      throw setting.invalid("expected a form such as 12.5, 2w or [memory=10240,vcores=12]");
    }
    BigDecimal value = new BigDecimal(matcher.group(1));
    String unit = matcher.group(2);
    Part part =
        switch (unit) {
          case "" -> new Part(ifBare, value);
          case "%" -> new Part(Mode.PERCENT, value);
          case "w" -> new Part(Mode.WEIGHT, value);
          default -> {
            BigDecimal factor = IN_MI.get(unit);
            if (!memory || factor == null) {
              throw setting.invalid("the unit " + unit + " is not known here");
            }
            yield new Part(Mode.ABSOLUTE, value.multiply(factor));
          }
        };
    BigDecimal most = part.mode() == Mode.PERCENT ? HUNDRED : MOST;
    if (value.signum() < 0 || part.value().compareTo(most) > 0) {
      throw setting.invalid("%s is outside 0 to %s".formatted(text, most));
    }
    return part;
  }
}
