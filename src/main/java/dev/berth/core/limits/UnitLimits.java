package dev.berth.core.limits;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.queue.Backlog;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Occupancy;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a queue's options ask of a unit before it starts. Like a maximum, they evict nothing. */
public final class UnitLimits {
  private final ClusterState state;
  private final Unit unit;
  private final Queue queue;
  private final QueueOptions options;

  /** The unit may not be in that queue yet. */
  public UnitLimits(ClusterState state, QueueTree queues, Unit unit, Account account) {
    this.state = state;
    this.unit = unit;
    queue = queues.of(account);
    options = queue.options();
  }

  /** Why the queue would never take the pod. */
  public @Nullable Refusal objectionTo(Pod pod) {
    Placement asked = pod.options().placement();
    QueueOptions.Placements placements = options.placements();
    if (asked != null && placements != null && !placements.allow(asked)) {
      return new Refusal(
          Reason.INVALID_ANNOTATION,
          "%s is %s, but queue %s allows only %s"
              .formatted(
                  Keys.PLACEMENT,
                  asked.publicName(),
                  queue.name(),
                  placements.allowed().stream()
                      .map(Placement::publicName)
                      .collect(Collectors.joining(", "))));
    }
    for (Map.Entry<String, Long> largest : options.limits().largestPod().entrySet()) {
      String resource = largest.getKey();
      if (pod.requests().get(resource) > largest.getValue()) {
        Figure most = Figure.quantity("maximum", resource, largest.getValue());
        Figure required = Figure.quantity("required", resource, pod.requests().get(resource));
        return refusal(
            Reason.POD_TOO_LARGE,
            queue,
            "a pod of queue %s may ask for %s %s, and %s asks for %s"
                .formatted(
                    queue.name(), most.value(), resource, pod.ref().name(), required.value()),
            List.of(most, required));
      }
    }
    return null;
  }

  /** Why the unit may not start now. A unit that is partly placed may always be completed. */
  @Nullable Refusal refusal() {
    boolean limited = options.limitsWorkloadsOrUsers();
    if ((!limited && !options.pins(unit.evictable())) || unit.anyPod(pod -> pod.node() != null)) {
      return null;
    }
    Refusal refusal = limited ? ofLimits(unit.pods()) : null;
    if (refusal != null
        || !options.pins(unit.evictable())
        || unit.isBooked()
        || (unit.isEntitled() && fitsBesideItsLike())) {
      return refusal;
    }
    return new Refusal(
        Reason.NOT_ENTITLED,
        "it asks for %s, which is more than the guarantee of queue %s has left for it"
            .formatted(unit.request(), queue.name()));
  }

  /** Why the running unit may not come here with these pods of its workload. */
  public @Nullable Refusal refusalOfMove(List<Pod> moving) {
    for (Pod pod : unit.workload().pods()) {
      Refusal objection = pod.isStaying() ? objectionTo(pod) : null;
      if (objection != null) {
        return objection;
      }
    }
    return options.limitsWorkloadsOrUsers() ? ofLimits(moving) : null;
  }

  /**
   * A lower unit that was entitled when it got its hold will go first as soon as it is bound. It
   * never goes before a booked one, which would otherwise clear its room too late.
   */
  private boolean fitsBesideItsLike() {
    Resources taken = state.occupancy().notEvictableIn(unit.account(), options.pins(null));
    return queue.entitles(unit.request(), queue.guarantee().minus(taken));
  }

  private @Nullable Refusal ofLimits(List<Pod> pods) {
    Occupancy occupancy = state.occupancy();
    if (!occupancy.runs(queue.account(), unit.workload())) {
      Backlog.Full full = queue.backlog().keepsOut(unit);
      if (full != null) {
        return refusal(
            Reason.TOO_MANY_WORKLOADS,
            queue,
            "%s may have %s, and this one is newer"
                .formatted(holder(queue, full.user()), workloads(full.workloads())),
            List.of(Figure.count("maximum", full.workloads())));
      }
      Refusal slots = ofRunningWorkloads(occupancy);
      if (slots != null) {
        return slots;
      }
    }
    UserLimits users = options.users();
    return users == null ? null : ofUser(users, occupancy, pods);
  }

  private @Nullable Refusal ofRunningWorkloads(Occupancy occupancy) {
    for (Queue level = queue; level != null; level = level.parent()) {
      Integer most = level.spec().options().limits().runningWorkloads();
      int running = most == null ? 0 : occupancy.workloadsUnder(level.account());
      if (most != null
          && running >= most
          && !(unit.isRunning() && level.account().contains(unit.account()))) {
        return noSlot(level, null, most, running);
      }
    }
    UserLimits users = options.users();
    if (users == null) {
      return null;
    }
    String user = users.userOf(unit.oldestPod());
    Integer most = users.runningWorkloads();
    int running = occupancy.workloadsOf(queue.account(), user);
    return most != null && running >= most ? noSlot(queue, user, most, running) : null;
  }

  private static Refusal noSlot(Queue level, @Nullable String user, int most, int running) {
    return refusal(
        Reason.RUNNING_LIMIT,
        level,
        "%s may run %s at once, and runs %d"
            .formatted(holder(level, user), workloads(most), running),
        List.of(Figure.count("maximum", most), Figure.count("usage", running)));
  }

  private @Nullable Refusal ofUser(UserLimits users, Occupancy occupancy, List<Pod> pods) {
    Resources request = Unit.requestsOf(pods);
    boolean oneUnit = pods.stream().allMatch(pod -> pod.hasUnit() && pod.unit().equals(unit));
    String user = users.userOf(unit.oldestPod());
    Resources used = occupancy.usageOf(queue.account(), user);
    String resource = users.exceeded(user, used, request, queue.guarantee(), oneUnit);
    if (resource == null) {
      return null;
    }
    long limit = users.mostFor(user, queue.guarantee().get(resource));
    Figure most = Figure.quantity("maximum", resource, limit);
    Figure usage = Figure.quantity("usage", resource, used.get(resource));
    Figure required = Figure.quantity("required", resource, request.get(resource));
    return refusal(
        Reason.USER_LIMIT,
        queue,
        "%s may use %s %s, uses %s, and this asks for %s"
            .formatted(
                holder(queue, user), most.value(), resource, usage.value(), required.value()),
        List.of(
            most,
            usage,
            required,
            Figure.quantity("available", resource, Math.max(0, limit - used.get(resource)))));
  }

  private static String holder(Queue level, @Nullable String user) {
    return (user == null ? "" : "user " + user + " of ") + "queue " + level.name();
  }

  private static String workloads(int count) {
    return count + (count == 1 ? " workload" : " workloads");
  }

  private static Refusal refusal(Reason reason, Queue level, String detail, List<Figure> figures) {
    Step step =
        Step.of(Step.Kind.LIMIT, "queue " + level.name(), Step.State.REJECTED, reason.summary());
    return new Refusal(reason, detail, List.of(step.withFigures(figures)));
  }
}
