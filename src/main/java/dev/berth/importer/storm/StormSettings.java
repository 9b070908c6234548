package dev.berth.importer.storm;

import static java.util.stream.Collectors.joining;

import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.kube.manifest.ManifestReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The top-level keys of Storm's files. Those that nobody asks for are reported, without values. */
final class StormSettings {
  /** The first whose prefix a key has gives the reason. */
  private static final List<Map.Entry<String, String>> REASONS =
      List.of(
          Map.entry("storm.scheduler", "Berth is the scheduler"),
          Map.entry("supervisor.cpu.capacity", "Nodes report their own capacity"),
          Map.entry("supervisor.memory.capacity", "Nodes report their own capacity"),
          Map.entry("supervisor.resources.map", "Nodes report their own capacity"),
          Map.entry("topology.component.", "Pods state their own requests. See LimitRange"),
          Map.entry("topology.priority", "Set the annotation berth.dev/priority on the pods"),
          Map.entry("topology.", "It is a setting of each workload, so it belongs on its pods"),
          Map.entry("storm.network.topography", "Racks come from the nodes' labels"),
          Map.entry("isolation.scheduler.", "See the annotation berth.dev/isolated"),
          Map.entry("multitenant.scheduler.", "Guarantees are resources, not numbers of nodes"),
          Map.entry("nimbus.a", "Kubernetes RBAC decides who may do what"),
          Map.entry(
              "scheduler.config.loader.", "It is not followed. Import the file that it names"),
          Map.entry("blacklist.", "Berth has no such setting"),
          Map.entry("resource.aware.scheduler.", "Berth has no such setting"));

  private final Map<String, StormSetting> unused = new TreeMap<>();
  private final List<Path> files;
  private final Import result;

  StormSettings(List<Path> files, Import result) {
    this.files = files;
    this.result = result;
    for (Path file : files) {
      new StormSetting(ManifestReader.readSettings(file), "")
          .entries("settings")
          .forEach(this::add);
    }
  }

  private void add(String key, StormSetting setting) {
    StormSetting earlier = unused.put(key, setting);
    if (earlier != null && !earlier.value().equals(setting.value())) {
      result.leaveOut(
          "%s (%s)".formatted(key, earlier.document().file()), "A later file has the same key");
    }
  }

  /** Each key can be used once. One with no value counts as unset. */
  Optional<StormSetting> use(String key) {
    return Optional.ofNullable(unused.remove(key)).filter(setting -> !setting.value().isNull());
  }

  void reportUnused() {
    for (String key : unused.keySet()) {
      result.leaveOut(
          key,
          REASONS.stream()
              .filter(reason -> key.startsWith(reason.getKey()))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse("It is not a setting of the pools or their scheduling"));
    }
  }

  InvalidImport nothingToImport(String cause) {
    return new InvalidImport(
        files.stream().map(Path::toString).collect(joining(", ")) + ": " + cause);
  }
}
