package dev.berth.core.gates;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.limits.StoppedQueues;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Newcomer;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells whether a pod that is being created would wait, and so is worth a gate. It errs either way
 * at little cost: a needless gate is one write, and few pods wait without one before their queue's
 * next pods all get one.
 */
public final class WaitForecast {
  /** A pod that has no room by then was never created, or counts as waiting. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final int MOST_TRIED_IN_VAIN = 16;

  /** Any of these may turn out to wait, as when its gang stays short or no rack takes it. */
  private static final int MOST_ON_THEIR_WAY = 32;

  /** Another queue's next pod waits in kube-scheduler behind those that have no gate. */
  private static final int MOST_IN_LINE = 64;

  /** The Job controller starts five Jobs at a time. */
  private static final int MOST_OVERTAKERS = 4;

  private static final long MOST_STEPS = 100_000;

  /**
   * A workload whose latest pods got no gate. The watch may not have shown them yet.
   *
   * @param placedThen how many of its pods will have room once those have
   * @param gangToCome the members that count already, and are yet to be created
   */
  private record Expected(
      Account account, Resources perPod, int placedThen, int gangToCome, Instant until) {}

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Backlogs backlogs;
  private final Map<WorkloadKey, Expected> expected = new HashMap<>();

  public WaitForecast(ClusterState state, QueueTree queues, Timers timers, Backlogs backlogs) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.backlogs = backlogs;
  }

  /** Unless it is a {@code dryRun}, a pod that would not wait counts against the next ones. */
  public boolean wouldWait(PodInfo info, boolean dryRun) {
    expected
        .entrySet()
        .removeIf(it -> it.getValue().until().isBefore(timers.now()) || onTheirWay(it) == 0);
    // kube-scheduler alone frees a claim that a failed bind left allocated, and only if it sees the
    // pod.
    if (state.devices().claimsOf(info).stream()
        .anyMatch(claim -> claim.allocation() != null && claim.consumers().isEmpty())) {
      return false;
    }
    Newcomer pod = state.readNew(info);
    Account account = pod.assignment().account();
    if (pod.hasProblem() || StoppedQueues.stoppedAt(account, queues) != null) {
      return true;
    }
    Expected earlier = expected.get(pod.workload());
    boolean counted = earlier != null && earlier.gangToCome() > 0;
    int placed = earlier != null ? earlier.placedThen() : placedOf(pod.workload());
    int pods = counted ? 0 : Math.max(1, requireNonNullElse(pod.options().minPods(), 1) - placed);
    int overtaking = overtakingPods(pod);
    // This is asked again for each member, since the watch may show the other Jobs only later.
    boolean atRisk =
        onTheirWayIn(account) >= MOST_ON_THEIR_WAY / weightOf(pod)
            || (pods + overtaking > 0 && lacksRoom(pod, pods + overtaking));
    if (!counted && (atRisk || isBehindOthers(pod, pods) || isShortForGood(pod))) {
      return true;
    }
    if (!dryRun) {
      int toCome = (earlier == null ? 0 : earlier.gangToCome()) + pods - 1;
      expected.put(
          pod.workload(),
          new Expected(
              account, pod.requests(), placed + pods, toCome, timers.now().plus(PATIENCE)));
    }
    return atRisk;
  }

  private boolean isBehindOthers(Newcomer pod, int pods) {
    Account account = pod.assignment().account();
    // Only the planner can tell who gets what such a limit leaves, so it is asked one workload at a
    // time.
    boolean limited =
        queues.of(account).options().limitsWorkloadsOrUsers()
            && expected.values().stream().anyMatch(other -> other.account().equals(account));
    return limited
        || backlogs.has(PodKind.of(pod.info(), pod.options(), account, pod.assignment().priority()))
        || backlogs.showsAtLeast(account, MOST_TRIED_IN_VAIN)
        || pods + backlogs.startingIn(account, MOST_IN_LINE) > MOST_IN_LINE / weightOf(pod);
  }

  private static int weightOf(Newcomer pod) {
    return pod.info().spec().constraints().weightInLine();
  }

  /** The queue's pods that got no gate, and have no room yet. */
  private int onTheirWayIn(Account queue) {
    return expected.entrySet().stream()
        .filter(it -> it.getValue().account().equals(queue))
        .mapToInt(it -> Math.max(0, onTheirWay(it) - it.getValue().gangToCome()))
        .sum();
  }

  /**
   * Room goes to the gang that is whole first. One that lost it would wait without a gate, and
   * kube-scheduler would try its pods again whenever any other pod changes.
   */
  private int overtakingPods(Newcomer pod) {
    int size = requireNonNullElse(pod.options().minPods(), 1);
    if (size == 1) {
      return 0;
    }
    WorkloadKey owner = WorkloadKey.ofController(pod.info());
    if (owner != null
        && owner.kind().equals("Job")
        && state.workloads().controller(owner) == null) {
      // Nor would the watch have shown the Jobs that came with it.
      return size * MOST_OVERTAKERS;
    }
    Set<WorkloadKey> own =
        Stream.of(pod.workload(), owner)
            .filter(Objects::nonNull)
            .map(WorkloadKey::withoutUid)
            .collect(Collectors.toSet());
    return size
        * (int)
            state
                .workloads()
                .aboutToStart(pod.info().ref().namespace(), timers.now().minus(PATIENCE))
                .filter(key -> !own.contains(key))
                .limit(MOST_OVERTAKERS)
                .count();
  }

  /** Whether its one controller runs fewer pods than its gang needs. */
  private boolean isShortForGood(Newcomer pod) {
    ControllerInfo owner =
        pod.workload().isFromLabel() ? null : state.workloads().controller(pod.workload());
    return owner != null
        && owner.expectedPods() + owner.succeededPods()
            < requireNonNullElse(pod.options().minPods(), 0);
  }

  private boolean lacksRoom(Newcomer pod, int pods) {
    Account account = pod.assignment().account();
    Resources request = pod.requests();
    if (queues.blocking(
            account,
            level -> level.planned().plus(expectedIn(level::contains)),
            request.times(pods))
        != null) {
      return true;
    }
    int ahead =
        request.isEmpty()
            ? 0
            : request.copiesIn(
                expectedIn(other -> other.partition().equals(account.partition())),
                Short.MAX_VALUE);
    boolean[] fits = {false};
    state.work().within(MOST_STEPS, null, () -> fits[0] = hasPlaces(pod, ahead + pods));
    return !fits[0];
  }

  private boolean hasPlaces(Newcomer pod, int wanted) {
    NodeMatches.Of matches = state.nodeMatches().of(pod.info().spec().constraints());
    Resources footprint = pod.requests().plus(Resources.of(Resources.PODS, 1));
    int missing = wanted;
    for (Iterator<Node> nodes = state.topology().nodes().iterator();
        missing > 0 && nodes.hasNext(); ) {
      Node node = nodes.next();
      int copies = footprint.copiesIn(node.roomNow(), missing);
      if (copies > 0
          && !matches.isShutOutOf(node)
          && node.nodeHold() == null
          && mayEndBeforeMaintenance(pod, node)
          && node.partition().name().equals(pod.assignment().account().partition())
          && matches.unmetSelector(node) == null
          && matches.forbiddingTaint(node) == null) {
        missing -= copies;
      }
    }
    return missing <= 0;
  }

  private boolean mayEndBeforeMaintenance(Newcomer pod, Node node) {
    Instant due = node.maintenanceAt();
    Duration runtime = pod.options().expectedRuntime();
    return due == null || (runtime != null && timers.now().plus(runtime).isBefore(due));
  }

  private Resources expectedIn(Predicate<Account> queues) {
    return expected.entrySet().stream()
        .filter(it -> queues.test(it.getValue().account()))
        .map(it -> it.getValue().perPod().times(onTheirWay(it)))
        .reduce(Resources.NONE, Resources::plus);
  }

  private int onTheirWay(Map.Entry<WorkloadKey, Expected> workload) {
    return Math.max(0, workload.getValue().placedThen() - placedOf(workload.getKey()));
  }

  private int placedOf(WorkloadKey key) {
    Workload workload = state.workloads().named(key);
    return workload == null ? 0 : workload.placedPods();
  }
}
