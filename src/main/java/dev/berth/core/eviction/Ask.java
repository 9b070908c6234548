package dev.berth.core.eviction;

import dev.berth.core.model.Resources;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.LimitHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One unit's request for room, with all that a search reads. The rank must be up to date.
 *
 * @param pods those of its pods that need a node
 * @param holders the units with holds that filter has not passed
 */
public record Ask(
    Unit unit,
    List<Pod> pods,
    FitContext context,
    Collection<Unit> holders,
    List<VictimRule> rules,
    ClusterState state,
    QueueTree queues,
    Ranking ranking,
    Placer placer,
    Instant now,
    Obstacles obstacles) {
  /** A pod that takes longer than this to start, as with a bad image, is treated as running. */
  private static final Duration LONGEST_START = Duration.ofMinutes(10);

  /** For another search, whose obstacles count too. */
  public Ask in(FitContext other) {
    return new Ask(
        unit, pods, other, holders, rules, state, queues, ranking, placer, now, obstacles);
  }

  /** When another unit will have run for its minRuntime. */
  public Instant maturityOf(Unit running) {
    Duration minRuntime = queues.timesFor(running.pods().get(0), state.policy()).minRuntime();
    Instant maturesAt = Instant.MIN;
    if (!minRuntime.isZero()) {
      for (Pod pod : running.pods()) {
        if (!pod.isBound()) {
          continue;
        }
        Instant since = pod.status().runningSince();
        Instant own = (since != null ? since : pod.boundAt().plus(LONGEST_START)).plus(minRuntime);
        maturesAt = own.isAfter(maturesAt) ? own : maturesAt;
      }
    }
    return maturesAt;
  }

  public @Nullable Protection protectionByRule(Unit running) {
    for (VictimRule rule : rules) {
      Protection protection = rule.protectionOf(running, unit);
      if (protection != null) {
        return protection;
      }
    }
    return null;
  }

  /**
   * The backfill that it may evict for overrunning. A unit that is at its maximum holds no nodes.
   */
  Set<Unit> overruns() {
    LimitHold limit = unit.limitHold();
    return limit != null && !limit.overruns().isEmpty() && isAtAMaximum()
        ? limit.overruns()
        : state.nodeHolds().overrunsAgainst(unit);
  }

  /** Lower units' holds do not count, since it can take those without evicting anybody. */
  private boolean isAtAMaximum() {
    List<Pod> lower =
        holders.stream()
            .filter(holder -> holder.rank() > unit.rank() && holder.hasOnlyHolds())
            .flatMap(holder -> holder.podsWhere(pod -> pod.hold() != null).stream())
            .toList();
    Function<Account, Resources> used =
        level ->
            level
                .planned()
                .minus(Unit.requestsOf(lower.stream().filter(pod -> pod.countsIn(level)).toList()));
    return queues.blocking(unit.account(), used, Unit.requestsOf(pods)) != null;
  }

  /** The queue whose maximum the pods would pass, as the state stands now. */
  @Nullable Queue blockingQueue() {
    return queues.blocking(unit.account(), this::plannedIn, Unit.requestsOf(pods));
  }

  /** A shared claim's devices come free only with the last of its pods. */
  Resources plannedIn(Account queue) {
    return queue.planned().plus(state.devices().stillSharedUnder(queue));
  }
}
