package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What would follow from applying some manifests, if nothing else changed. */
public record WhatIfAnswer(
    @Meaning("When the state was copied") String at,
    @Meaning("How far ahead it looked: an hour, unless time ran short") long horizonSeconds,
    @Meaning("One for each Pod, Job, Deployment and StatefulSet") List<Submitted> workloads,
    @Meaning("Those that would not happen anyway, earliest first") List<Eviction> evictions,
    @Meaning("Other workloads that gain or lose, greatest loss first") List<Affected> affected,
    @Meaning("The queues whose figures change") List<QueueChange> queues,
    @Meaning("Those in the manifests, and those whose verdict changes")
        List<ReservationItem> reservations,
    @Meaning("What was left out or taken for granted") List<String> notes) {

  /** How one workload of the manifests would fare. */
  public record Submitted(
      String kind,
      String namespace,
      String name,
      @Nullable String queue,
      @Meaning("Starts, PartlyStarts, Waits, Unchanged, NoPods or Unmanaged") String outcome,
      @Meaning("How many it runs at once") int pods,
      @Meaning("How many of those would run in the end") int runningPods,
      @Meaning("How many of those exist already") int keptPods,
      @Meaning("Its present pods that the manifest would delete") int deletedPods,
      @Meaning("When the last pod would start, with victims using all their grace period")
          @Nullable Long afterSeconds,
      List<Seat> nodes,
      @Meaning("Why the first of the other pods would wait") @Nullable String reason,
      @Nullable String summary,
      @Nullable String remedy) {}

  /** Some of a workload's pods on one node. */
  public record Seat(String node, @Nullable String rack, int pods) {}

  /** One victim. Names that the caller may not see are hidden. */
  public record Eviction(
      String namespace,
      String pod,
      String workload,
      String queue,
      String node,
      String reason,
      @Meaning("The pod or gang that gets the room, as namespace/name") @Nullable String asker,
      long afterSeconds,
      @Meaning("Where its replacement would run, if it would") @Nullable String movesTo) {}

  /** A workload that the manifests do not name. */
  public record Affected(
      String namespace,
      String name,
      String queue,
      @Meaning("How many more of its pods would run; negative for fewer") int runningPodsChange,
      @Meaning("How many more would be evicted; negative for fewer") int evictionsChange) {}

  /** A queue as it would end up without the manifests, and with them. */
  public record QueueChange(
      String name,
      @Meaning("Absent for the default partition") @Nullable String partition,
      @Meaning("Absent for a new queue") @Nullable Figures without,
      Figures with,
      List<String> warnings) {}

  /** One queue's figures. */
  public record Figures(
      Map<String, String> guarantee,
      Map<String, String> maximum,
      Map<String, String> usage,
      int runningPods,
      int waitingPods) {}
}
