package dev.berth.kube.specs;

import dev.berth.kube.resources.DeviceRow;
import dev.berth.kube.resources.Schemas;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the policy's {@code devices} into resources by class, and back. */
final class DeviceRows {
  /** Kubernetes' own names, but for those that it gives to classes, and those of a quota. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?!deviceclass\\.resource\\.kubernetes\\.io/)((.*\\.)?kubernetes\\.io/|requests\\.|limits\\.).*");

  private DeviceRows() {}

  static Map<String, String> parse(@Nullable List<DeviceRow> rows) {
    if (rows == null) {
      return Map.of();
    }
    if (rows.size() > Schemas.MOST_DEVICE_ROWS) {
      throw new IllegalArgumentException(
          "devices has %d rows, and may have %d".formatted(rows.size(), Schemas.MOST_DEVICE_ROWS));
    }
    Map<String, String> resources = new TreeMap<>();
    for (DeviceRow row : rows) {
      String path = "devices[" + resources.size() + "].";
      String name = row == null ? null : row.deviceClass();
      if (row == null || name == null) {
        throw new IllegalArgumentException(path + "class is missing");
      }
      if (!name.matches(Schemas.OBJECT_NAME)) {
        throw new IllegalArgumentException(
            "%sclass is \"%s\", which cannot be the name of a DeviceClass".formatted(path, name));
      }
      if (resources.put(name, resourceOf(row, path)) != null) {
        throw new IllegalArgumentException(
            "%sclass is %s, which is listed twice; a class counts as one resource"
                .formatted(path, name));
      }
    }
    return Collections.unmodifiableMap(resources);
  }

  private static String resourceOf(DeviceRow row, String path) {
    String resource = row.countsAs();
    if (resource == null) {
      throw new IllegalArgumentException(path + "countsAs is missing");
    }
    if (!resource.matches(Schemas.EXTENDED_RESOURCE) || RESERVED.matcher(resource).matches()) {
      throw new IllegalArgumentException(
          "%scountsAs is \"%s\", and must be the name of an extended resource, such as nvidia.com/gpu"
              .formatted(path, resource));
    }
    return resource;
  }

  static @Nullable List<DeviceRow> spelledOut(Map<String, String> resources) {
    return resources.isEmpty()
        ? null
        : new TreeMap<>(resources)
            .entrySet().stream().map(it -> new DeviceRow(it.getKey(), it.getValue())).toList();
  }
}
