package dev.berth.kube.config;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.plan.Planner;
import dev.berth.kube.resources.Condition;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.kube.specs.PartitionSpecs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Partitions. */
final class PartitionKind implements ResourceKind<PartitionResource.Spec, PartitionSpec> {
  @Override
  public Class<PartitionResource> type() {
    return PartitionResource.class;
  }

  @Override
  public Declared<PartitionResource.Spec, PartitionSpec> read(GenericKubernetesResource object) {
    ObjectMeta metadata = object.getMetadata();
    Instant createdAt = Instant.parse(metadata.getCreationTimestamp());
    return Declared.read(
        object,
        PartitionResource.Spec.class,
        spec -> PartitionSpecs.partition(metadata.getName(), createdAt, spec));
  }

  @Override
  public void apply(Planner planner, String name, @Nullable PartitionSpec partition) {
    if (partition == null) {
      planner.removePartition(name);
    } else {
      planner.putPartition(partition);
    }
  }

  @Override
  public BiFunction<Declared<PartitionResource.Spec, PartitionSpec>, Statuses, Object> wording(
      Planner planner) {
    Map<String, PartitionReport> reports =
        planner.partitionReports().stream()
            .collect(Collectors.toMap(PartitionReport::name, report -> report));
    return (declared, statuses) -> status(declared, reports.get(declared.name()), statuses);
  }

  private static PartitionResource.Status status(
      Declared<PartitionResource.Spec, PartitionSpec> declared,
      @Nullable PartitionReport report,
      Statuses statuses) {
    Condition ready = statuses.ready("The partition does not exist until that is mended");
    var inForce = declared.inForce();
    if (inForce == null || report == null) {
      return new PartitionResource.Status(
          declared.generation(), List.of(ready), null, 0, null, null, null, null);
    }
    Map<String, String> capacity = Statuses.quantities(report.capacity());
    Map<String, String> usage = Statuses.quantities(report.usage());
    Map<String, String> lent = Statuses.quantities(report.lent());
    return new PartitionResource.Status(
        declared.generation(),
        List.of(
            ready,
            statuses.warning(
                "Overlap", "KeptByOlderPartition", String.join("; ", report.overlaps())),
            statuses.warning("Empty", "NoNodes", report.nodes() == 0 ? "it has no node" : "")),
        inForce.spec(),
        report.nodes(),
        capacity,
        usage,
        lent,
        new PartitionResource.Summary(
            Statuses.line(capacity), Statuses.line(usage), Statuses.line(lent)));
  }
}
