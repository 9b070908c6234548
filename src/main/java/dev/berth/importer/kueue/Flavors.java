package dev.berth.importer.kueue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import dev.berth.importer.objects.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** ResourceFlavors as Partitions. Those without node labels are the default partition. */
final class Flavors {
  private record Pool(String name, Map<String, String> labels, ObjectNode selector) {}

  private final Map<String, Map<String, String>> labelsOfFlavor = new HashMap<>();
  private final Map<Map<String, String>, Pool> pools = new LinkedHashMap<>();
  private final Set<String> withDevices = new HashSet<>();
  private final Names names = new Names();
  private final Import result;
  private boolean anyWithoutLabels;

  Flavors(List<Field> flavors, Import result) {
    this.result = result;
    for (Field flavor : flavors) {
      Field spec = flavor.at("spec");
      Map<String, String> labels = new TreeMap<>();
      spec.at("nodeLabels").entries().forEach((key, value) -> labels.put(key, value.text("")));
      labelsOfFlavor.put(flavor.objectName(), labels);
      spec.at("topologyName").use();
      spec.at("tolerations")
          .leaveOut(result, "Berth adds no tolerations. Put them in the pod templates");
      spec.at("nodeTaints").leaveOut(result, "Only the taints on the nodes themselves count");
    }
  }

  /** Where a quota of this flavor goes. Flavors with the same labels share a Partition. */
  String partitionFor(String flavor, String resource) {
    Map<String, String> labels = labelsOfFlavor.get(flavor);
    if (labels == null) {
      result.leaveOut(
          "ResourceFlavor " + flavor,
          "It is not in the input, so its quotas go to the default partition");
    }
    if (labels == null || labels.isEmpty()) {
      anyWithoutLabels = true;
      return PartitionSpec.DEFAULT;
    }
    Pool pool = pools.computeIfAbsent(labels, unused -> addPartition(flavor, labels));
    if (!pool.name().equals(flavor)) {
      result.note("The flavor %s is the Partition %s".formatted(flavor, pool.name()));
    }
    if (Resources.isExtended(resource)) {
      withDevices.add(pool.name());
    }
    return pool.name();
  }

  boolean hasPartitions() {
    return !pools.isEmpty();
  }

  private Pool addPartition(String flavor, Map<String, String> labels) {
    String name = names.claim(flavor);
    ObjectNode selector = result.addPartition(name, flavor).putObject("nodeSelector");
    labels.forEach(selector.putObject("matchLabels")::put);
    return new Pool(name, labels, selector);
  }

  /** A node has many flavors but one partition: that with devices, else the more specific. */
  void separate() {
    List<Pool> ranked = new ArrayList<>(pools.values());
    ranked.sort(
        Comparator.comparing((Pool pool) -> !withDevices.contains(pool.name()))
            .thenComparing(pool -> -pool.labels().size())
            .thenComparing(Pool::name));
    for (int i = 0; i < ranked.size(); i++) {
      for (Pool winner : ranked.subList(0, i)) {
        exclude(winner, ranked.get(i));
      }
    }
    if (anyWithoutLabels && hasPartitions()) {
      result.note("A flavor without nodeLabels now has only the nodes that are in no Partition");
    }
  }

  private void exclude(Pool winner, Pool loser) {
    Map<String, String> own = new TreeMap<>(winner.labels());
    own.entrySet().removeAll(loser.labels().entrySet());
    if (own.keySet().stream().anyMatch(loser.labels()::containsKey)) {
      return;
    }
    if (own.size() != 1) {
      result.note(
          "The Partitions %s and %s may select the same nodes, which the older would keep. Check their condition Overlap"
              .formatted(winner.name(), loser.name()));
      return;
    }
    own.forEach(
        (key, value) ->
            loser
                .selector()
                .withArrayProperty("matchExpressions")
                .addObject()
                .put("key", key)
                .put("operator", "NotIn")
                .putArray("values")
                .add(value));
    result.note(
        "A node with the labels of both %s and %s is in %s"
            .formatted(winner.name(), loser.name(), winner.name()));
  }
}
