package dev.berth.core.view;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueOptions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What governs a queue besides its shares, and how near it is to each limit.
 *
 * @param stoppedBy the nearest stopped queue from this one upwards
 * @param options its own, completed by its ancestors'
 * @param workloads null unless it is a leaf that limits them
 * @param runningWorkloads of its subtree; null unless it limits them
 * @param drivers null unless it is a leaf with a share for drivers
 * @param users in name order; none unless it is a leaf with settings for users
 */
public record QueueControls(
    String name,
    Instant createdAt,
    State state,
    @Nullable String stoppedBy,
    QueueOptions options,
    String defaultPartition,
    List<String> fallbackPartitions,
    @Nullable Count workloads,
    @Nullable Count runningWorkloads,
    @Nullable Drivers drivers,
    List<User> users) {

  /** A stopped queue drains until no pod is left on a node. */
  public enum State {
    RUNNING("Running"),
    DRAINING("Draining"),
    STOPPED("Stopped");

    private final String publicName;

    State(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }

  /** A number of workloads against its limit. */
  public record Count(int usage, int maximum) {}

  /** What drivers take against what they may. */
  public record Drivers(Resources usage, Map<String, Long> maximum) {}

  /** One user of a leaf. A resource that {@code maximum} lacks has no limit. */
  public record User(
      String name,
      double weight,
      Resources usage,
      Map<String, Long> maximum,
      int runningWorkloads,
      @Nullable Integer workloads,
      boolean atLimit) {
    public String namespace() {
      int slash = name.indexOf('/');
      return slash < 0 ? name : name.substring(0, slash);
    }

    public Map<String, Long> left() {
      Map<String, Long> left = new TreeMap<>(maximum);
      left.replaceAll((resource, most) -> Math.max(0, most - usage.get(resource)));
      return left;
    }
  }
}
