package dev.berth.core.model.devices;

import java.util.List;
import java.util.Map;

/**
 * A part of a driver's pool of devices. Only a pool's highest generation counts.
 *
 * @param counterSets what overlapping devices share, by set and counter
 */
public record ResourceSlice(
    String name,
    String driver,
    String pool,
    long generation,
    long slicesInPool,
    List<Device> devices,
    Map<String, Map<String, Long>> counterSets)
    implements DeviceFact {
  @Override
  public String kind() {
    return "ResourceSlice";
  }

  /** What another node like that of this slice would publish. */
  public ResourceSlice copyFor(String node) {
    return new ResourceSlice(
        node + "/" + name,
        driver,
        node + "/" + pool,
        generation,
        slicesInPool,
        devices.stream().map(device -> device.on(node)).toList(),
        counterSets);
  }
}
