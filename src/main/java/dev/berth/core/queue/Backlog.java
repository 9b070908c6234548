package dev.berth.core.queue;

import dev.berth.core.model.workload.Rankable;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The workloads that a queue has taken in: the oldest, up to its limit and each user's. */
public final class Backlog {
  private static final Comparator<Rankable> OLDEST_FIRST =
      Comparator.comparing(Rankable::workloadCreatedAt)
          .thenComparing(Rankable::workloadKey)
          .thenComparing(unit -> unit.oldestPod().serviceAccount());

  private final QueueOptions options;
  private final Set<WorkloadKey> takenIn = new HashSet<>();
  private final Map<String, Integer> byUser = new HashMap<>();

  private Backlog(QueueOptions options) {
    this.options = options;
  }

  public static Backlog of(QueueOptions options, Collection<? extends Rankable> units) {
    Backlog backlog = new Backlog(options);
    UserLimits users = options.users();
    if (options.limits().workloads() != null || (users != null && users.workloads() != null)) {
      units.stream()
          .filter(unit -> unit.belongsInRank() && !unit.isStandIn())
          .sorted(OLDEST_FIRST)
          .forEach(backlog::offer);
    }
    return backlog;
  }

  /** Counted only where the queue or its users have a limit on workloads. */
  public int size() {
    return takenIn.size();
  }

  public int sizeOf(String user) {
    return byUser.getOrDefault(user, 0);
  }

  public List<String> users() {
    return List.copyOf(byUser.keySet());
  }

  boolean isFor(QueueOptions current) {
    return options.equals(current);
  }

  private void offer(Rankable unit) {
    UserLimits users = options.users();
    if (keepsOut(unit) == null && takenIn.add(unit.workloadKey()) && users != null) {
      byUser.merge(users.userOf(unit.oldestPod()), 1, Integer::sum);
    }
  }

  /**
   * A limit that has been reached.
   *
   * @param user null for the queue's own limit
   */
  public record Full(@Nullable String user, int workloads) {}

  /** Null if the unit's workload is taken in, or would be. */
  public @Nullable Full keepsOut(Rankable unit) {
    if (takenIn.contains(unit.workloadKey())) {
      return null;
    }
    UserLimits users = options.users();
    if (users != null) {
      String user = users.userOf(unit.oldestPod());
      int count = byUser.getOrDefault(user, 0);
      if (QueueLimits.isReached(users.workloads(), count)) {
        return new Full(user, count);
      }
    }
    return QueueLimits.isReached(options.limits().workloads(), takenIn.size())
        ? new Full(null, takenIn.size())
        : null;
  }
}
