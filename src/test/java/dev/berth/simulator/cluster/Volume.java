package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Location;
import dev.berth.core.model.storage.Reach;
import dev.berth.core.model.storage.Traits;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A PersistentVolumeClaim that a workload's controller creates, unless it exists.
 *
 * @param zone that of its volume, or the only one in which its class makes volumes; null for any
 * @param perPod whether each pod has a claim of its own, which its replacements take over
 */
public record Volume(
    String name, State state, @Nullable String zone, boolean perPod, boolean forOnePod) {
  public static final String ZONE = "example.com/zone";
  public static final String DRIVER = "disk.example.com";

  /** How its claim begins. */
  public enum State {
    BOUND,
    WAITS_FOR_POD,
    MISSING
  }

  /** Each pod has a volume of its own, which every node reaches. */
  public static Volume ofEachPod(String name) {
    return new Volume(name, State.BOUND, null, true, false);
  }

  String claimName(int index) {
    return perPod ? name + "-" + index : name;
  }

  ClaimInfo newClaim(String namespace, int index) {
    ClaimInfo.Id id = new ClaimInfo.Id(namespace, claimName(index));
    Set<String> modes = Set.of(forOnePod ? "ReadWriteOncePod" : "ReadWriteOnce");
    ClaimInfo unbound =
        new ClaimInfo(
            id,
            ClaimInfo.State.WAITS_FOR_POD,
            Location.ANYWHERE,
            new ClaimInfo.Request(
                new Traits("standard", 1L << 30, modes, false, ""),
                LabelSelector.EVERYTHING,
                DRIVER,
                reachOf(zone),
                null),
            new Mounts.Attachment(DRIVER, id.toString()),
            forOnePod,
            "");
    return state == State.BOUND ? boundIn(zone, unbound) : unbound;
  }

  static ClaimInfo boundIn(@Nullable String zone, ClaimInfo claim) {
    return new ClaimInfo(
        claim.id(),
        ClaimInfo.State.BOUND,
        Location.of(reachOf(zone)),
        null,
        claim.attachment(),
        claim.forOnePod(),
        claim.owner());
  }

  static ClaimInfo selecting(String node, ClaimInfo claim) {
    ClaimInfo.Request asked = requireNonNull(claim.request());
    return new ClaimInfo(
        claim.id(),
        claim.state(),
        claim.location(),
        new ClaimInfo.Request(
            asked.traits(), asked.selector(), asked.provisioner(), asked.topologies(), node),
        claim.attachment(),
        claim.forOnePod(),
        claim.owner());
  }

  private static Reach reachOf(@Nullable String zone) {
    return zone == null ? Reach.EVERYWHERE : Reach.of(LabelSelector.of(ZONE, zone));
  }

  @Override
  public String toString() {
    return "%s%s (%s in %s%s)"
        .formatted(
            name,
            perPod ? "-N" : "",
            state,
            zone == null ? "any zone" : zone,
            forOnePod ? ", for one pod" : "");
  }
}
