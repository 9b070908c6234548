package dev.berth.core.whatif;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What would be applied. Its times of creation are ignored: what exists keeps its age, and the rest
 * is created as the rehearsal begins.
 *
 * @param claims those that would be created; one that exists stays as it is
 * @param namespaces the labels to give each, beside those that it has
 * @param devices DeviceClasses, templates and ResourceClaims. A claim that exists stays as it is
 */
public record Proposal(
    List<Submission> submissions,
    List<QueueSpec> queues,
    List<PartitionSpec> partitions,
    List<ReservationSpec> reservations,
    @Nullable Policy policy,
    List<ClaimInfo> claims,
    Map<String, Map<String, String>> namespaces,
    List<DeviceFact> devices) {
  /** One that leaves the partitions, reservations, namespaces and devices as they are. */
  public Proposal(
      List<Submission> submissions,
      List<QueueSpec> queues,
      @Nullable Policy policy,
      List<ClaimInfo> claims) {
    this(submissions, queues, List.of(), List.of(), policy, claims, Map.of(), List.of());
  }

  public Proposal withDevices(List<DeviceFact> facts) {
    return new Proposal(
        submissions, queues, partitions, reservations, policy, claims, namespaces, facts);
  }

  /** Whether it has nothing that could change a plan. */
  public boolean isEmpty() {
    return submissions.isEmpty()
        && queues.isEmpty()
        && partitions.isEmpty()
        && reservations.isEmpty()
        && namespaces.isEmpty()
        && devices.isEmpty()
        && policy == null;
  }
}
