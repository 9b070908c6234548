package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A queue's figures. */
public record QueueItem(
    String name,
    @Schema(description = "Absent if no valid Queue declares it") @Nullable String createdAt,
    @Schema(description = "Absent under the root") @Nullable String parent,
    @Schema(
            description =
                "Only a leaf holds pods. A parent's figures are those of all the queues under it")
        boolean leaf,
    @Schema(description = "Decides between siblings on the same side of their guarantees")
        int priority,
    @Schema(description = "Every resource that the guarantee covers, those at zero too")
        Map<String, String> guarantee,
    @Schema(description = "A resource that is absent has no limit") Map<String, String> maximum,
    @Schema(description = "What its pods take up, with those that are about to start")
        Map<String, String> usage,
    @Schema(description = "The usage above the guarantee") Map<String, String> borrowing,
    @Schema(description = "What its waiting pods request") Map<String, String> waiting,
    @Schema(description = "Absent unless the order is History") @Nullable CreditItem credit,
    @Schema(
            description =
                "Its figures in each Partition that it may use. Those above are of the default"
                    + " partition")
        List<Share> partitions,
    int runningPods,
    int waitingPods,
    @Schema(description = "Waiting pods that the guarantee covers") int entitledWaitingPods,
    List<String> warnings,
    @Schema(description = "Why its spec is refused. The last valid one, if any, stays in force")
        @Nullable String problem,
    @Schema(description = "Running, Draining or Stopped; Invalid if it has never had a valid spec")
        String state,
    @Schema(description = "The queue whose stop holds here: itself or an ancestor")
        @Nullable String stoppedBy,
    @Schema(description = "With what it inherits") Options options,
    @Schema(description = "With what it inherits") Limits limits,
    @Schema(description = "Absent unless it or an ancestor sets users")
        @Nullable UserRules userRules,
    @Schema(description = "Only when one queue is asked for: its users that the caller may see")
        @Nullable List<UserItem> users,
    @Schema(description = "How many users are left out of that list")
        @Nullable Integer hiddenUsers) {

  /** An older service sends no partitions. */
  public QueueItem {
    partitions = Objects.requireNonNullElse(partitions, List.of());
  }

  /** A queue's figures in one Partition. */
  public record Share(
      String partition,
      Map<String, String> guarantee,
      Map<String, String> maximum,
      Map<String, String> usage,
      Map<String, String> borrowing,
      Map<String, String> waiting,
      @Schema(
              description =
                  "What its guests take up there. It counts against the maximum beside the usage")
          Map<String, String> guests,
      int runningPods,
      int waitingPods,
      int entitledWaitingPods,
      @Schema(description = "Absent unless the order is History") @Nullable CreditItem credit) {
    /** An older service sends no guests. */
    public Share {
      guests = Objects.requireNonNullElse(guests, Map.of());
    }
  }

  /** How a queue treats its workloads. */
  public record Options(
      @Schema(description = "Fifo or Fair") String order,
      int defaultPriority,
      boolean evictable,
      boolean movable,
      @Schema(description = "Absent if the policy's holds") @Nullable String placement,
      @Schema(description = "Empty if all are") List<String> allowedPlacements,
      @Schema(description = "Absent if it takes no Reservations") @Nullable Bookable bookable,
      @Schema(description = "For pods that ask for none; absent if it is default")
          @Nullable String defaultPartition,
      @Schema(description = "Those to try after a pod's own, in order")
          List<String> fallbackPartitions) {
    /** An older service sends no fallbacks. */
    public Options {
      fallbackPartitions = Objects.requireNonNullElse(fallbackPartitions, List.of());
    }
  }

  /** How much of the guarantee Reservations may book: at any instant, and on average over a day. */
  public record Bookable(int maxPercent, int maxDailyAveragePercent) {}

  /** A limit that is not set is absent. */
  public record Limits(
      @Schema(description = "Of a leaf: those that run or wait their turn")
          @Nullable Count workloads,
      @Schema(description = "In it and all the queues under it") @Nullable Count runningWorkloads,
      @Schema(description = "Of a leaf; absent if the policy's share holds")
          @Nullable Drivers drivers,
      Map<String, String> largestPod,
      @Schema(description = "The longest that a pod may run, such as 12h or 7d")
          @Nullable String maxRuntime) {}

  /** A number of workloads against its limit. */
  public record Count(int usage, int maximum) {}

  /** The drivers' share. */
  public record Drivers(int percent, Map<String, String> usage, Map<String, String> maximum) {}

  /** How the users share a queue. */
  public record UserRules(
      @Schema(description = "Namespace or ServiceAccount") String by,
      int minimumSharePercent,
      @Nullable Double limitFactor,
      @Schema(description = "The limit for each user") @Nullable Integer workloads,
      @Schema(description = "The limit for each user") @Nullable Integer runningWorkloads) {}
}
