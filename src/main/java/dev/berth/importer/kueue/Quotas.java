package dev.berth.importer.kueue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.importer.Import;
import dev.berth.importer.objects.Amounts;
import dev.berth.importer.objects.Field;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The quotas of a ClusterQueue or a Cohort, by partition in the order of trial, and by resource.
 */
final class Quotas {
  private final Map<String, Map<String, Quota>> table = new LinkedHashMap<>();

  static Quotas read(Field groups, Flavors flavors, Import result) {
    Quotas quotas = new Quotas();
    // A pod that needs no device should try the nodes without one first.
    List<Field> ordered =
        groups.items().stream().sorted(Comparator.comparing(Quotas::coversDevices)).toList();
    for (Field group : ordered) {
      for (Field flavor : group.at("flavors").items()) {
        String name = flavor.at("name").text();
        flavor.at("resources").items().forEach(quota -> quotas.read(name, quota, flavors, result));
      }
      group.at("coveredResources").use();
    }
    return quotas;
  }

  private static boolean coversDevices(Field group) {
    return group.at("coveredResources").items().stream()
        .anyMatch(it -> Resources.isExtended(it.text()));
  }

  private void read(String flavor, Field quota, Flavors flavors, Import result) {
    String resource = quota.at("name").text();
    if (!Amounts.isCountable(resource)) {
      Amounts.leaveOut(resource, quota, result);
      return;
    }
    BigDecimal nominal = Amounts.read(resource, quota.at("nominalQuota"));
    Field limit = quota.at("borrowingLimit");
    quota
        .at("lendingLimit")
        .leaveOut(result, "Berth lends all of an idle guarantee, and evicts to take it back");
    add(
        flavors.partitionFor(flavor, resource),
        resource,
        new Quota(nominal, nominal, limit.isSet() ? Amounts.read(resource, limit) : null));
  }

  private void add(String partition, String resource, Quota quota) {
    table.computeIfAbsent(partition, unused -> new TreeMap<>()).merge(resource, quota, Quota::plus);
  }

  private Map<String, Quota> in(String partition) {
    return table.getOrDefault(partition, Map.of());
  }

  List<String> partitions() {
    return List.copyOf(table.keySet());
  }

  Set<String> resources() {
    Set<String> resources = new TreeSet<>();
    table.values().forEach(row -> resources.addAll(row.keySet()));
    return resources;
  }

  /**
   * Kueue can charge a pod's cpu to one flavor and its GPUs to another, but Berth charges it all
   * where it runs. So another group's quota limits each of these partitions too, except for devices
   * that belong to other nodes. Returns whether there was any.
   */
  boolean extendTo(List<String> partitions) {
    Map<String, Quota> anywhere = new TreeMap<>();
    table.forEach(
        (partition, row) ->
            row.forEach(
                (resource, quota) -> {
                  if (partition.equals(PartitionSpec.DEFAULT) || !Resources.isExtended(resource)) {
                    anywhere.merge(resource, quota.asLimitOnly(), Quota::plus);
                  }
                }));
    boolean extended = false;
    for (String partition : partitions) {
      for (Map.Entry<String, Quota> limit : anywhere.entrySet()) {
        if (!in(partition).containsKey(limit.getKey())) {
          add(partition, limit.getKey(), limit.getValue());
          extended = true;
        }
      }
    }
    return extended;
  }

  /** A cohort's own quotas with those of its members. Only its own limit its borrowing. */
  Quotas withMembers(List<Quotas> members) {
    Quotas sum = new Quotas();
    members.forEach(sum::addAll);
    Quotas own = new Quotas();
    own.addAll(this);
    own.extendTo(
        sum.partitions().stream()
            .filter(name -> sum.in(name).values().stream().anyMatch(it -> it.guarantee() == null))
            .toList());
    sum.addAll(own);
    sum.table.forEach(
        (partition, row) ->
            row.replaceAll(
                (resource, quota) -> {
                  Quota declared = own.in(partition).get(resource);
                  return quota.withBorrowing(declared == null ? null : declared.borrowing());
                }));
    return sum;
  }

  private void addAll(Quotas other) {
    other.table.forEach(
        (partition, row) -> row.forEach((resource, quota) -> add(partition, resource, quota)));
  }

  void write(ObjectNode spec, boolean inCohort) {
    table.forEach(
        (partition, row) ->
            row.forEach(
                (resource, quota) -> {
                  put(spec, partition, "guarantee", resource, quota.guarantee());
                  put(spec, partition, "max", resource, quota.max(inCohort));
                }));
  }

  /** A ClusterQueue may use only what it lists, and a Queue all that it does not limit. */
  void forbidTheRest(ObjectNode spec, Set<String> devices) {
    table.forEach(
        (partition, row) ->
            devices.stream()
                .filter(device -> !row.containsKey(device))
                .forEach(device -> put(spec, partition, "max", device, BigDecimal.ZERO)));
    if (!table.containsKey(PartitionSpec.DEFAULT)) {
      Stream.concat(Stream.of(Resources.CPU, Resources.MEMORY), devices.stream())
          .forEach(resource -> put(spec, PartitionSpec.DEFAULT, "max", resource, BigDecimal.ZERO));
    }
  }

  private static void put(
      ObjectNode spec,
      String partition,
      String field,
      String resource,
      @Nullable BigDecimal amount) {
    if (amount != null) {
      shareOf(spec, partition)
          .withObjectProperty(field)
          .put(resource, Amounts.write(resource, amount));
    }
  }

  private static ObjectNode shareOf(ObjectNode spec, String partition) {
    if (partition.equals(PartitionSpec.DEFAULT)) {
      return spec;
    }
    ArrayNode shares = spec.withArrayProperty("partitions");
    for (JsonNode share : shares) {
      if (share.path("name").asText().equals(partition)) {
        return (ObjectNode) share;
      }
    }
    return shares.addObject().put("name", partition);
  }
}
