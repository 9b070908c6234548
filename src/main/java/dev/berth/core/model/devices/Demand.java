package dev.berth.core.model.devices;

import dev.berth.core.model.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pod's devices add to its requests, and what is left to find for it. Pods with equal
 * demands fit in the same places.
 *
 * @param charge for its queue: what it has been given, and the most that it may yet be given
 * @param room for its node: what it has been given there, and the least that it may yet be given
 * @param needs the claims that are not allocated
 * @param allocated the other claims, while it waits
 * @param plainResources those of its plain requests that some device counts as, or some class
 *     serves
 * @param problem what keeps it from starting on any node
 */
public record Demand(
    Resources charge,
    Resources room,
    List<Need> needs,
    List<ResourceClaim.Id> allocated,
    List<Shared> shared,
    List<String> plainResources,
    @Nullable String problem) {
  public static final Demand NONE =
      new Demand(Resources.NONE, Resources.NONE, List.of(), List.of(), List.of(), List.of(), null);

  /**
   * Devices that kube-scheduler has yet to allocate.
   *
   * @param name what the pod calls the claim, or the resource that it requests
   * @param plain whether it is a plain request, which a node's device plugin serves if there is one
   * @param sharedAs its claim, if other pods name that too
   * @param fixed whether it counts as the same on every node
   * @param surveyed what it may come to otherwise, once that is known. A node that could give more
   *     is ruled out
   */
  public record Need(
      String name,
      ClaimSpec spec,
      boolean plain,
      ResourceClaim.@Nullable Id sharedAs,
      boolean fixed,
      @Nullable Range surveyed) {}

  /**
   * {@code least} is what any node is left short of, and {@code most} what a queue may be charged.
   */
  public record Range(Resources least, Resources most) {
    public static final Range NONE = new Range(Resources.NONE, Resources.NONE);

    public Range plus(Range other) {
      return new Range(least.plus(other.least), most.plus(other.most));
    }

    public Range or(Range other) {
      return new Range(least.min(other.least), most.max(other.most));
    }
  }

  /**
   * A claim that other pods name too.
   *
   * @param charged whether its devices are in this pod's charge, and not in another's
   */
  public record Shared(ResourceClaim.Id claim, Resources devices, boolean charged) {}

  /** Whether devices can keep a waiting pod off a node that has its room. */
  public boolean bearsOnFit() {
    return !(needs.isEmpty() && allocated.isEmpty() && plainResources.isEmpty());
  }

  /** Whether its charge is the same on every node. */
  public boolean isFixed() {
    return needs.isEmpty() || needs.stream().allMatch(Need::fixed);
  }

  /** False while its charge is a guess that may be too low. */
  public boolean isMeasured() {
    return needs.stream().allMatch(need -> need.fixed() || need.surveyed() != null);
  }
}
