package dev.berth.core.model.devices;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One device of a slice.
 *
 * @param attributes by {@code domain/name}: each a String, Long, Boolean or {@link Version}
 * @param capacity by its name as the slice has it, which may lack the driver's domain
 * @param shareable whether several claims may each have a part of its capacity
 * @param consumes by counter set and counter
 * @param node null for one that is attached over a network
 * @param reach the nodes that can use such a one; null for all
 * @param slowToBind whether kube-scheduler waits for its binding conditions
 */
public record Device(
    String driver,
    String name,
    Map<String, Object> attributes,
    Map<String, Capacity> capacity,
    boolean shareable,
    Map<String, Map<String, Long>> consumes,
    List<Taint> taints,
    @Nullable String node,
    @Nullable NodeSelector reach,
    boolean slowToBind) {
  /** Names a device in the whole cluster. */
  public record Id(String driver, String pool, String name) {}

  /** A semantic version, as it is written. */
  public record Version(String text) {}

  public boolean isInReachOf(NodeInfo info) {
    return node != null ? node.equals(info.name()) : reach == null || reach.matches(info);
  }

  Device on(String other) {
    return new Device(
        driver, name, attributes, capacity, shareable, consumes, taints, other, null, slowToBind);
  }
}
