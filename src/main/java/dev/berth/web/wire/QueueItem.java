package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's figures. */
public record QueueItem(
    String name,
    @Meaning("Absent under the root") @Nullable String parent,
    @Meaning("Only a leaf holds pods. A parent's figures are those of all the queues under it")
        boolean leaf,
    @Meaning("Decides between siblings on the same side of their guarantees") int priority,
    @Meaning("Every resource that the guarantee covers, those at zero too")
        Map<String, String> guarantee,
    @Meaning("A resource that is absent has no limit") Map<String, String> maximum,
    @Meaning("What its pods take up, with those that are about to start") Map<String, String> usage,
    @Meaning("The usage above the guarantee") Map<String, String> borrowing,
    @Meaning("What its waiting pods request") Map<String, String> waiting,
    @Meaning(
            "Its figures in each Partition that it may use. Those above are of the default partition")
        List<Share> partitions,
    int runningPods,
    int waitingPods,
    @Meaning("Waiting pods that the guarantee covers") int entitledWaitingPods,
    List<String> warnings,
    @Meaning("Running, Draining or Stopped") String state,
    @Meaning("The queue whose stop holds here: itself or an ancestor") @Nullable String stoppedBy,
    @Meaning("With what it inherits") Options options,
    @Meaning("With what it inherits") Limits limits,
    @Meaning("Absent unless it or an ancestor sets users") @Nullable UserRules userRules,
    @Meaning("Only when one queue is asked for: its users that the caller may see")
        @Nullable List<UserItem> users,
    @Meaning("How many users are left out of that list") @Nullable Integer hiddenUsers) {

  /** A queue's figures in one Partition. */
  public record Share(
      String partition,
      Map<String, String> guarantee,
      Map<String, String> maximum,
      Map<String, String> usage,
      Map<String, String> waiting) {}

  /** How a queue treats its workloads. */
  public record Options(
      @Meaning("Fifo or Fair") String order,
      int defaultPriority,
      boolean evictable,
      @Meaning("Absent if the policy's holds") @Nullable String placement,
      @Meaning("Empty if all are") List<String> allowedPlacements,
      @Meaning("Absent if it takes no Reservations") @Nullable Bookable bookable) {}

  /** How much of the guarantee Reservations may book: at any instant, and on average over a day. */
  public record Bookable(int maxPercent, int maxDailyAveragePercent) {}

  /** A limit that is not set is absent. */
  public record Limits(
      @Meaning("Of a leaf: those that run or wait their turn") @Nullable Count workloads,
      @Meaning("In it and all the queues under it") @Nullable Count runningWorkloads,
      @Meaning("Of a leaf; absent if the policy's share holds") @Nullable Drivers drivers,
      Map<String, String> largestPod) {}

  /** A number of workloads against its limit. */
  public record Count(int usage, int maximum) {}

  /** The drivers' share. */
  public record Drivers(int percent, Map<String, String> usage, Map<String, String> maximum) {}

  /** How the users share a queue. */
  public record UserRules(
      @Meaning("Namespace or ServiceAccount") String by,
      int minimumSharePercent,
      @Nullable Double limitFactor,
      @Meaning("The limit for each user") @Nullable Integer workloads,
      @Meaning("The limit for each user") @Nullable Integer runningWorkloads) {}
}
