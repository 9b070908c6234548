package dev.berth.importer.volcano;

import dev.berth.core.model.devices.DeviceFact.DeviceClass;
import dev.berth.importer.Import;
import dev.berth.importer.objects.Amounts;
import dev.berth.importer.objects.Field;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** A Queue's lists of amounts, under Berth's names for the resources. */
final class ResourceLists {
  /** Before a DeviceClass's name, for a number of its devices. */
  private static final String DEVICES = "deviceclass/";

  /** Between a capacity of its devices, such as memory, and a DeviceClass's name. */
  private static final String CAPACITY = "." + DEVICES;

  private ResourceLists() {}

  static Map<String, BigDecimal> read(Field list, Import result) {
    Map<String, BigDecimal> amounts = new TreeMap<>();
    list.entries()
        .forEach(
            (name, amount) -> {
              String resource = resourceOf(name, result);
              if (name.contains(CAPACITY)) {
                amount.leaveOut(result, "Berth counts whole devices, and not their capacities");
              } else if (Amounts.isCountable(resource)) {
                amounts.merge(resource, Amounts.read(resource, amount), BigDecimal::add);
              } else {
                Amounts.leaveOut(name, amount, result);
              }
            });
    return amounts;
  }

  private static String resourceOf(String name, Import result) {
    if (!name.startsWith(DEVICES)) {
      return name;
    }
    String resource = DeviceClass.resourceOf(name.substring(DEVICES.length()), null);
    result.note(
        "%s counts as %s%s"
            .formatted(
                name,
                resource,
                resource.startsWith(DeviceClass.PREFIX)
                    ? ". If the DeviceClass has an extendedResourceName, write that in its place"
                    : ", together with a device plugin's"));
    return resource;
  }
}
