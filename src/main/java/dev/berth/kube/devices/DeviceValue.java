package dev.berth.kube.devices;

import com.google.common.collect.Maps;
import dev.berth.core.model.devices.Device;
import java.util.AbstractMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The variable {@code device}. Many tests end at the driver, so its maps are made on demand. */
final class DeviceValue extends AbstractMap<String, Object> {
  private static final List<String> FIELDS =
      List.of("driver", "allowMultipleAllocations", "attributes", "capacity");

  private final Device device;
  private @Nullable Domains attributes;
  private @Nullable Domains capacity;

  DeviceValue(Device device) {
    this.device = device;
  }

  @Override
  public boolean containsKey(Object field) {
    return FIELDS.contains(field);
  }

  @Override
  public @Nullable Object get(Object field) {
    return switch (String.valueOf(field)) {
      case "driver" -> device.driver();
      case "allowMultipleAllocations" -> device.shareable();
      case "attributes" -> attributes();
      case "capacity" -> capacity();
      default -> null;
    };
  }

  @Override
  public Set<Entry<String, Object>> entrySet() {
    return Maps.<String, Object>toMap(FIELDS, field -> Objects.requireNonNull(get(field)))
        .entrySet();
  }

  private Domains attributes() {
    if (attributes == null) {
      attributes =
          byDomain(
              device.attributes(),
              value -> value instanceof Device.Version it ? new Semver(it.text()) : value);
    }
    return attributes;
  }

  private Domains capacity() {
    if (capacity == null) {
      capacity = byDomain(device.capacity(), it -> Amount.ofThousandths(it.total()));
    }
    return capacity;
  }

  /** Sorted, so that a loop over them takes the same steps in every process. */
  private <T> Domains byDomain(Map<String, T> values, Function<T, Object> conversion) {
    Map<String, Map<String, Object>> domains = new LinkedHashMap<>();
    new TreeMap<>(values)
        .forEach(
            (name, value) -> {
              int slash = name.indexOf('/');
              domains
                  .computeIfAbsent(
                      slash < 0 ? device.driver() : name.substring(0, slash),
                      unused -> new LinkedHashMap<>())
                  .put(name.substring(slash + 1), conversion.apply(value));
            });
    return new Domains(domains);
  }

  /** Any domain can be looked up, but only those that the device has are {@code in} it. */
  static final class Domains extends AbstractMap<String, Map<String, Object>> {
    private final Map<String, Map<String, Object>> known;

    private Domains(Map<String, Map<String, Object>> known) {
      this.known = known;
    }

    boolean has(Object domain) {
      return domain instanceof String && known.containsKey(domain);
    }

    @Override
    public boolean containsKey(Object domain) {
      return true;
    }

    @Override
    public Map<String, Object> get(Object domain) {
      return domain instanceof String ? known.getOrDefault(domain, Map.of()) : Map.of();
    }

    @Override
    public Set<Entry<String, Map<String, Object>>> entrySet() {
      return known.entrySet();
    }
  }
}
