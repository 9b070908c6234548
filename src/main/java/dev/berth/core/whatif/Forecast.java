package dev.berth.core.whatif;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.reservations.ReservationReport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a proposal would lead to, if nothing else changed and no pod finished.
 *
 * @param horizon how far ahead it looked
 * @param mode outside Enforce, kube-scheduler preempts on its own, and that is not foreseen
 * @param victims the evictions that would not happen without it, earliest first
 * @param shifts what it means for workloads that it does not name, greatest loss first
 * @param queues those whose figures it changes, and those of its own that have a warning
 * @param reservations those that it names, and those whose verdict it changes
 * @param warnings all but those of queues, which are in their reports
 */
public record Forecast(
    Duration horizon,
    Policy.Mode mode,
    List<Fate> fates,
    List<Victim> victims,
    List<Shift> shifts,
    List<QueueShift> queues,
    List<ReservationReport> reservations,
    List<Warning> warnings) {

  /**
   * How a submission ends up.
   *
   * @param pods how many it wants
   * @param kept how many of those exist already
   * @param replaced how many pods it has now that would be deleted
   * @param seats where its running pods are, in the order of the nodes' names
   * @param lastStart when the last of them starts; null if none has to
   * @param waiting why the first of its other pods waits
   */
  public record Fate(
      Submission.Id id,
      boolean managed,
      int pods,
      int kept,
      int replaced,
      @Nullable String queue,
      List<Seat> seats,
      @Nullable Duration lastStart,
      @Nullable Why waiting) {
    public @Nullable PodRef waitingPod() {
      return waiting == null ? null : waiting.waitingPod();
    }

    public int running() {
      return seats.stream().mapToInt(Seat::pods).sum();
    }
  }

  /** Some pods on one node. {@code partition} is null unless a Partition is declared. */
  public record Seat(String node, @Nullable String rack, @Nullable String partition, int pods) {}

  /** An eviction, with the node on which the pod's replacement runs in the end, if it does. */
  public record Victim(Decision decision, Duration after, String node, @Nullable String movesTo) {}

  /** How many more of a workload's pods run, and how many more are evicted. Either may be less. */
  public record Shift(String namespace, String name, String queue, int running, int evictions) {}

  /** A queue as it ends up without the proposal, if it exists, and with it. */
  public record QueueShift(String partition, @Nullable QueueReport without, QueueReport with) {}

  /** What an Event or a condition would say. {@code namespace} is null for an object in none. */
  public record Warning(
      String kind, @Nullable String namespace, String name, String reason, String message) {}
}
