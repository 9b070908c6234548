package dev.berth.core.devices;

import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceSelector.Match;
import dev.berth.core.model.devices.DeviceSelector.Verdict;
import dev.berth.core.model.devices.ResourceSlice;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A device as its pool offers it now. A pool that changes lists new ones. */
final class Listed {
  final Device.Id id;
  final Device device;
  final String slice;

  /** Small, and unique among the devices that are listed at one time. */
  final int index;

  /** The classes whose selectors do not rule it out. */
  final Map<String, Match> classes;

  /** One of each resource that such a class counts as. */
  final Resources countsAs;

  /** Its own, and those of rules. */
  final List<Taint> taints;

  /** What it takes of its pool's counters while any claim has it. */
  final Map<Counter, Long> counters;

  /** By capacity, if it is shareable. */
  final Map<String, Counter> meters;

  Listed(ResourceSlice slice, Device device, int index, Classes all, Map<Counter, Long> counters) {
    id = new Device.Id(slice.driver(), slice.pool(), device.name());
    this.device = device;
    this.slice = slice.name();
    this.index = index;
    this.counters = counters;
    classes = all.of(device);
    countsAs = all.resourcesOf(classes);
    taints = all.taintsOf(id, device, classes);
    meters =
        device.shareable()
            ? device.capacity().entrySet().stream()
                .collect(
                    Collectors.toMap(Map.Entry::getKey, it -> new Counter(it.getValue().total())))
            : Map.of();
  }

  boolean isOf(String deviceClass) {
    Match match = classes.get(deviceClass);
    return match != null && match.verdict() != Verdict.FAILS;
  }

  /** Whether a claim that gets it leaves its node one device fewer. */
  boolean takesRoom() {
    return device.node() != null && !device.shareable();
  }
}
