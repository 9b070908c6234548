package dev.berth.core.queue.spec;

import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One place where a Queue names a resource. A misspelt name is valid, and limits nothing.
 *
 * @param field its path under the spec, such as {@code partitions/0/max}
 */
public record NamedResource(String field, String resource) {
  /** What common device plugins and kernels offer, among it names that only look like slips. */
  private static final List<String> WELL_KNOWN =
      List.of(
          "nvidia.com/gpu",
          "nvidia.com/gpu.shared",
          "nvidia.com/pgpu",
          "nvidia.com/vgpu",
          "amd.com/gpu",
          "amd.com/npu",
          "gpu.intel.com/i915",
          "gpu.intel.com/xe",
          "habana.ai/gaudi",
          "google.com/tpu",
          "aws.amazon.com/neuron",
          "aws.amazon.com/neuroncore",
          "aws.amazon.com/neurondevice",
          "vpc.amazonaws.com/efa",
          "hugepages-1Mi",
          "hugepages-2Mi",
          "hugepages-1Gi",
          "hugepages-2Gi");

  public static List<NamedResource> in(QueueSpec queue) {
    List<NamedResource> all = new ArrayList<>();
    add(all, "guarantee", queue.guarantee());
    add(all, "max", queue.max());
    add(all, "limits/largestPod", queue.options().limits().largestPod());
    NamespaceQueues template = queue.namespaceQueues();
    if (template != null) {
      add(all, "namespaceQueues/template/guarantee", template.guarantee());
      add(all, "namespaceQueues/template/max", template.max());
    }
    List<QueuePartitions.Share> shares = queue.partitions().listed();
    for (int i = 0; shares != null && i < shares.size(); i++) {
      add(all, "partitions/" + i + "/guarantee", shares.get(i).guarantee());
      add(all, "partitions/" + i + "/max", shares.get(i).max());
    }
    return all;
  }

  private static void add(List<NamedResource> all, String field, Map<String, ?> amounts) {
    amounts.keySet().forEach(resource -> all.add(new NamedResource(field, resource)));
  }

  /** Such as "partitions[0].max names cpu". */
  public String describe() {
    return field.replaceAll("/([0-9]+)", "[$1]").replace('/', '.') + " names " + resource;
  }

  /** For a resource that is not among those that the nodes offer. */
  public String notAmong(Set<String> offered) {
    List<String> alike =
        offered.stream()
            .filter(name -> !name.equals(Resources.PODS))
            .filter(name -> Resources.isExtended(name) == Resources.isExtended(resource))
            .toList();
    return describe()
        + ", which no node offers"
        + Spelling.nearest(resource, alike)
            .map(" (the nearest that one does is %s)"::formatted)
            .orElse("");
  }

  /** With no cluster to ask: the well-known or {@code vouchedFor} name that this just misses. */
  public Optional<String> probablyMeant(Set<String> vouchedFor) {
    List<String> known = Stream.concat(WELL_KNOWN.stream(), vouchedFor.stream()).toList();
    return known.contains(resource)
        ? Optional.empty()
        : Spelling.nearest(resource, known.stream().filter(this::justMisses).toList());
  }

  /** The two halves count apart, or any short name of a vendor would be near any other. */
  private boolean justMisses(String name) {
    String[] typed = resource.split("/", 2);
    String[] known = name.split("/", 2);
    if (typed.length != known.length) {
      return false;
    }
    return typed.length == 1
        ? Spelling.isNearMiss(resource, name)
        : Spelling.isNearMiss(vendorOf(typed[0]), vendorOf(known[0]))
            && Spelling.isNearMiss(typed[1], known[1]);
  }

  private static String vendorOf(String domain) {
    return domain.replaceFirst("[.][^.]*$", "");
  }
}
