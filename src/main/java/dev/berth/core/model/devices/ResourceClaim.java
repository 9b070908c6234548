package dev.berth.core.model.devices;

import dev.berth.core.model.NodeSelector;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A claim for devices.
 *
 * @param owner the UID of its controller
 * @param forPlainRequests whether kube-scheduler made it for its owner's extended resources
 * @param consumers the UIDs in {@code status.reservedFor}, where empty text stands for what is no
 *     pod
 */
public record ResourceClaim(
    Id id,
    ClaimSpec spec,
    @Nullable String owner,
    boolean forPlainRequests,
    boolean deleted,
    @Nullable Allocation allocation,
    List<String> consumers)
    implements DeviceFact {
  /** The API server takes no more. */
  public static final int MOST_CONSUMERS = 256;

  /** Its namespace and name. */
  public record Id(String namespace, String name) {}

  /**
   * The devices that it was given.
   *
   * @param results without those that it has admin access to
   * @param nodes where they can be used; null for everywhere
   */
  public record Allocation(List<Result> results, @Nullable NodeSelector nodes) {}

  /**
   * One device.
   *
   * @param deviceClass that of its request
   * @param share what it has of each capacity; null for the whole device
   */
  public record Result(Device.Id device, String deviceClass, @Nullable Map<String, Long> share) {}

  /** One that is new. */
  public static ResourceClaim of(Id id, ClaimSpec spec, @Nullable String owner) {
    return new ResourceClaim(id, spec, owner, false, false, null, List.of());
  }

  public ResourceClaim with(@Nullable Allocation newAllocation, List<String> newConsumers) {
    return new ResourceClaim(
        id, spec, owner, forPlainRequests, deleted, newAllocation, newConsumers);
  }

  @Override
  public String kind() {
    return "ResourceClaim";
  }

  @Override
  public String namespace() {
    return id.namespace();
  }

  @Override
  public String name() {
    return id.name();
  }
}
