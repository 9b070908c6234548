package dev.berth.core.devices;

import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact.DeviceClass;
import dev.berth.core.model.devices.DeviceFact.TaintRule;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.DeviceSelector.Match;
import dev.berth.core.model.devices.DeviceSelector.Verdict;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The DeviceClasses and taint rules, and what they make of a device. */
final class Classes {
  private static final Match MATCHES = new Match(Verdict.MATCHES, "", 0);

  private final Map<String, DeviceClass> classes = new TreeMap<>();
  private final Map<String, TaintRule> rules = new TreeMap<>();
  // Nearly all devices are alike in these.
  private final Map<Map<String, Match>, Map<String, Match>> sharedMatches = new HashMap<>();
  private final Map<String, String> classesByRequest = new HashMap<>();
  private final Set<String> resources = new HashSet<>();
  private Map<String, String> overrides = Map.of();

  /** Each of these three returns whether anything changed. */
  boolean set(DeviceClass deviceClass, boolean exists) {
    DeviceClass before =
        exists ? classes.put(deviceClass.name(), deviceClass) : classes.remove(deviceClass.name());
    return reindexIf(!Objects.equals(before, exists ? deviceClass : null));
  }

  boolean set(TaintRule rule, boolean exists) {
    TaintRule before = exists ? rules.put(rule.name(), rule) : rules.remove(rule.name());
    return !Objects.equals(before, exists ? rule : null);
  }

  boolean override(Map<String, String> countsAs) {
    boolean changed = !countsAs.equals(overrides);
    overrides = countsAs;
    return reindexIf(changed);
  }

  private boolean reindexIf(boolean changed) {
    if (changed) {
      sharedMatches.clear();
      classesByRequest.clear();
      resources.clear();
      for (DeviceClass each : classes.values()) {
        resources.add(resourceOf(each.name()));
        classesByRequest.put(DeviceClass.PREFIX + each.name(), each.name());
        if (each.extendedResource() != null) {
          classesByRequest.putIfAbsent(each.extendedResource(), each.name());
        }
      }
      resources.addAll(classesByRequest.keySet());
    }
    return changed;
  }

  @Nullable DeviceClass named(String name) {
    return classes.get(name);
  }

  /** What the devices of a class count as, whether or not it exists. */
  String resourceOf(String name) {
    String chosen = overrides.get(name);
    DeviceClass known = classes.get(name);
    return chosen != null
        ? chosen
        : DeviceClass.resourceOf(name, known == null ? null : known.extendedResource());
  }

  /** The class from which kube-scheduler meets a plain request. */
  @Nullable String serving(String resource) {
    return classesByRequest.get(resource);
  }

  /** The resources of a plain request that a class counts as, or serves. */
  List<String> among(Resources requests) {
    return resources.isEmpty() || !requests.hasExtended()
        ? List.of()
        : requests.names().stream().filter(resources::contains).toList();
  }

  Map<String, Match> of(Device device) {
    Map<String, Match> found = new HashMap<>();
    for (DeviceClass each : classes.values()) {
      Match match = test(each.selectors(), device);
      if (match.verdict() != Verdict.DIFFERS) {
        found.put(each.name(), match);
      }
    }
    return sharedMatches.computeIfAbsent(found, Map::copyOf);
  }

  private static Match test(List<DeviceSelector> selectors, Device device) {
    for (DeviceSelector selector : selectors) {
      Match match = selector.test(device);
      if (match.verdict() == Verdict.DIFFERS || match.verdict() == Verdict.FAILS) {
        return new Match(match.verdict(), match.cause(), 0);
      }
    }
    return MATCHES;
  }

  Resources resourcesOf(Map<String, Match> matches) {
    return matches.entrySet().stream()
        .filter(it -> it.getValue().verdict() == Verdict.MATCHES)
        .map(it -> Resources.of(resourceOf(it.getKey()), 1))
        .reduce(Resources.NONE, Resources::max);
  }

  List<Taint> taintsOf(Device.Id id, Device device, Map<String, Match> matches) {
    List<Taint> added =
        rules.values().stream()
            .filter(
                rule ->
                    isAny(rule.driver(), id.driver())
                        && isAny(rule.pool(), id.pool())
                        && isAny(rule.device(), id.name()))
            .filter(
                rule ->
                    rule.deviceClass() == null || MATCHES.equals(matches.get(rule.deviceClass())))
            .filter(rule -> test(rule.selectors(), device).equals(MATCHES))
            .map(TaintRule::taint)
            .toList();
    return added.isEmpty()
        ? device.taints()
        : Stream.concat(device.taints().stream(), added.stream()).toList();
  }

  private static boolean isAny(@Nullable String wanted, String actual) {
    return wanted == null || wanted.equals(actual);
  }
}
