package dev.berth.core.whatif;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.whatif.Forecast.Warning;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What Berth would put in Events and conditions in one rehearsal, and how often. */
record Warnings(Map<Warning, Integer> counts) {
  private static final String PARTITION = "Partition";
  private static final String POLICY = "SchedulingPolicy";

  /** The answer lists the evictions and the ends themselves. */
  private static final Set<Reason> NOT_SHOWN =
      Set.of(Reason.EVICTION_NOTICE, Reason.TIME_LIMIT_NEAR);

  static Warnings of(Rehearsal rehearsal, List<Submission> submitted) {
    Planner planner = rehearsal.planner();
    List<Warning> all = new ArrayList<>(missingNamespaces(submitted, new Lookup(planner)));
    for (Decision told : rehearsal.warnings()) {
      if (NOT_SHOWN.contains(told.reason())) {
        continue;
      }
      all.add(
          new Warning(
              "Workload",
              told.pod().namespace(),
              told.workloadName(),
              told.reason().publicName(),
              // Without each pod's times, a workload has one.
              told.reason() == Reason.TIME_LIMIT_REACHED
                  ? "its pods reach the limits.maxRuntime of queue %s, and are ended"
                      .formatted(told.queue())
                  : told.message()));
    }
    for (PartitionReport partition : planner.partitionReports()) {
      String name = partition.name();
      partition
          .overlaps()
          .forEach(it -> all.add(new Warning(PARTITION, null, name, "Overlap", it)));
      if (partition.nodes() == 0 && !name.equals(PartitionSpec.DEFAULT)) {
        all.add(new Warning(PARTITION, null, name, "Empty", "it has no node"));
      }
    }
    planner
        .deadMappings()
        .forEach(it -> all.add(new Warning(POLICY, null, "default", "MappingsIgnored", it)));
    Map<Warning, Integer> counts = new LinkedHashMap<>();
    all.forEach(warning -> counts.merge(warning, 1, Integer::sum));
    return new Warnings(counts);
  }

  Warnings and(List<Warning> more) {
    Map<Warning, Integer> all = new LinkedHashMap<>(counts);
    more.forEach(warning -> all.merge(warning, 1, Integer::sum));
    return new Warnings(all);
  }

  /** Those that the proposal brings about, and those that stay on an object of its own. */
  List<Warning> dueTo(Proposal proposal, Warnings anyway) {
    return counts.entrySet().stream()
        .filter(
            it ->
                it.getValue() > anyway.counts.getOrDefault(it.getKey(), 0)
                    || isAbout(proposal, it.getKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static boolean isAbout(Proposal proposal, Warning warning) {
    return warning.kind().equals(POLICY)
        ? proposal.policy() != null
        : warning.kind().equals(PARTITION)
            && proposal.partitions().stream().anyMatch(it -> it.name().equals(warning.name()));
  }

  /** Every cluster has the namespace default, so a planner without it is told of no namespaces. */
  private static List<Warning> missingNamespaces(List<Submission> submitted, Lookup lookup) {
    return submitted.stream()
        .map(submission -> submission.id().namespace())
        .distinct()
        .filter(name -> lookup.labelsOf(name).isEmpty() && !lookup.labelsOf("default").isEmpty())
        .map(
            name ->
                new Warning(
                    "Namespace",
                    null,
                    name,
                    "NotFound",
                    "it does not exist, and the manifests do not create it"))
        .toList();
  }
}
