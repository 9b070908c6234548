package dev.berth.core.view;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.core.state.ClusterState;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a queue's controls from the counts that the planner's gates use. */
record ControlsSurvey(ClusterState state, Queue queue, QueueOptions options) {
  ControlsSurvey(ClusterState state, Queue queue) {
    this(state, queue, queue.options());
  }

  QueueControls controls(boolean hasBoundPods) {
    Queue stopped = queue;
    while (stopped != null && stopped.spec().state() != QueueState.STOPPED) {
      stopped = stopped.parent();
    }
    QueueControls.State ifStopped =
        hasBoundPods ? QueueControls.State.DRAINING : QueueControls.State.STOPPED;
    Integer workloads = options.limits().workloads();
    Integer running = options.limits().runningWorkloads();
    return new QueueControls(
        queue.name(),
        queue.spec().createdAt(),
        stopped == null ? QueueControls.State.RUNNING : ifStopped,
        stopped == null ? null : stopped.name(),
        options,
        queue.defaultPartition(),
        queue.fallbackPartitions(),
        workloads == null || !queue.isLeaf()
            ? null
            : new QueueControls.Count(queue.backlog().size(), workloads),
        running == null
            ? null
            : new QueueControls.Count(state.occupancy().workloadsUnder(queue.account()), running),
        drivers(),
        users(null));
  }

  /** With a namespace, its users alone, and one that stands for those with nothing here yet. */
  List<QueueControls.User> users(@Nullable String namespace) {
    UserLimits limits = options.users();
    if (limits == null || !queue.isLeaf()) {
      return List.of();
    }
    boolean byAccount = limits.by() == UserLimits.By.SERVICE_ACCOUNT;
    List<String> newcomer =
        namespace == null
            ? List.of()
            : List.of(byAccount ? namespace + "/" + QueueAccess.ANY : namespace);
    return Stream.of(
            state.occupancy().usersOf(queue.account()),
            queue.backlog().users(),
            List.copyOf(limits.weights().keySet()),
            newcomer)
        .flatMap(List::stream)
        .filter(name -> name.contains("/") == byAccount)
        .filter(name -> namespace == null || (name + "/").startsWith(namespace + "/"))
        .distinct()
        .sorted()
        .map(name -> user(name, limits))
        .toList();
  }

  private QueueControls.User user(String name, UserLimits limits) {
    Resources usage = state.occupancy().usageOf(queue.account(), name);
    int running = state.occupancy().workloadsOf(queue.account(), name);
    int workloads = queue.backlog().sizeOf(name);
    boolean atLimit =
        QueueLimits.isReached(limits.runningWorkloads(), running)
            || QueueLimits.isReached(limits.workloads(), workloads);
    Map<String, Long> maximum = new TreeMap<>();
    for (String resource : queue.guarantee().names()) {
      long most = limits.mostFor(name, queue.guarantee().get(resource));
      if (most != Long.MAX_VALUE) {
        maximum.put(resource, most);
        atLimit |= usage.get(resource) > 0 && usage.get(resource) >= most;
      }
    }
    return new QueueControls.User(
        name,
        limits.weightOf(name),
        usage,
        maximum,
        running,
        limits.workloads() == null ? null : workloads,
        atLimit);
  }

  private QueueControls.@Nullable Drivers drivers() {
    Integer percent = options.limits().driversPercent();
    if (percent == null || !queue.isLeaf()) {
      return null;
    }
    DriverRule rule = new DriverRule(percent);
    Resources reach = queue.reach();
    Map<String, Long> maximum = new TreeMap<>();
    if (rule.isLimited()) {
      reach.names().forEach(resource -> maximum.put(resource, rule.shareOf(reach.get(resource))));
    }
    return new QueueControls.Drivers(queue.account().drivers(), maximum);
  }
}
