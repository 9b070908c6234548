package dev.berth.core.remedy;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes of a queue's limits other than its maximum, each in the Queue that sets it. */
record LimitChanges(Wait of) {
  /** Each limit on the number of workloads that applies to the unit. */
  Stream<Ladder> raiseCounts() {
    boolean running = of.refusal().reason() == Reason.RUNNING_LIMIT;
    String field = running ? "runningWorkloads" : "workloads";
    Function<QueueSpec, @Nullable Integer> ofQueue =
        spec ->
            running
                ? spec.options().limits().runningWorkloads()
                : spec.options().limits().workloads();
    Stream<Ladder> ofQueues =
        Wait.pathOf(of.queue()).stream()
            .filter(level -> ofQueue.apply(level.spec()) != null)
            .map(
                level ->
                    count(
                        level,
                        "limits." + field,
                        Objects.requireNonNull(ofQueue.apply(level.spec())),
                        most ->
                            limits(
                                old ->
                                    new QueueLimits(
                                        running ? old.workloads() : most,
                                        running ? most : old.runningWorkloads(),
                                        old.driversPercent(),
                                        old.largestPod(),
                                        old.maxRuntime()))));
    Stream<Ladder> ofUsers =
        declaringUsers().stream()
            .flatMap(
                level -> {
                  UserLimits old = Objects.requireNonNull(level.spec().options().users());
                  return Stream.ofNullable(running ? old.runningWorkloads() : old.workloads())
                      .map(
                          present ->
                              count(
                                  level,
                                  "users." + field,
                                  present,
                                  most ->
                                      users(
                                          new UserLimits(
                                              old.by(),
                                              old.minimumPercent(),
                                              old.limitFactor(),
                                              old.weights(),
                                              running ? old.workloads() : most,
                                              running ? most : old.runningWorkloads()))));
                });
    return Stream.concat(ofQueues, ofUsers);
  }

  private Ladder count(
      Queue level, String path, int present, Function<Integer, UnaryOperator<QueueSpec>> edit) {
    long workloads =
        of.ask().queues().unitsUnder(level.name()).stream().map(Unit::workload).distinct().count();
    return Ladder.of(
        Ladder.sizesUpTo((int) Math.max(1, workloads - present))
            .filter(more -> more > 0 && present < workloads)
            .mapToObj(
                more ->
                    List.of(
                        raise(
                            level,
                            path,
                            Integer.toString(present + more),
                            edit.apply(present + more)))));
  }

  Ladder raiseLimitFactor() {
    return declaringUsers()
        .map(
            level -> {
              UserLimits old = Objects.requireNonNull(level.spec().options().users());
              int present = (int) Objects.requireNonNullElse(old.limitFactor(), 0.0).doubleValue();
              return Ladder.of(
                  Ladder.sizesUpTo(100)
                      .map(more -> present + 1 + more)
                      .mapToObj(
                          factor ->
                              List.of(
                                  raise(
                                      level,
                                      "users.limitFactor",
                                      Integer.toString(factor),
                                      users(
                                          new UserLimits(
                                              old.by(),
                                              old.minimumPercent(),
                                              (double) factor,
                                              old.weights(),
                                              old.workloads(),
                                              old.runningWorkloads()))))));
            })
        .orElse(Ladder.NONE);
  }

  /** The limits on one pod that a pod of the unit passes. */
  Map<String, Long> passedPodLimits() {
    Map<String, Long> passed = new TreeMap<>(of.queue().options().limits().largestPod());
    passed.entrySet().removeIf(limit -> largestRequest().get(limit.getKey()) <= limit.getValue());
    return passed;
  }

  Ladder raiseLargestPod() {
    List<Change> changes = new ArrayList<>();
    for (String resource : passedPodLimits().keySet()) {
      long amount = largestRequest().get(resource);
      of.declaring(of.queue(), spec -> spec.options().limits().largestPod().containsKey(resource))
          .ifPresent(
              level ->
                  changes.add(
                      new Patches(of)
                          .ofQueue(
                              "raise limits.largestPod of queue %s to %s"
                                  .formatted(level.name(), Resources.of(resource, amount)),
                              level.name(),
                              "limits.largestPod",
                              Kubectl.object(Map.of(resource, Resources.format(resource, amount))),
                              limits(
                                  old -> {
                                    Map<String, Long> largest = new TreeMap<>(old.largestPod());
                                    largest.put(resource, amount);
                                    return new QueueLimits(
                                        old.workloads(),
                                        old.runningWorkloads(),
                                        old.driversPercent(),
                                        largest,
                                        old.maxRuntime());
                                  }))));
    }
    return Ladder.of(Stream.of(changes));
  }

  Stream<Ladder> raiseDriversShare() {
    Patches patches = new Patches(of);
    Stream<Ladder> ofQueue =
        of.declaring(of.queue(), spec -> spec.options().limits().driversPercent() != null).stream()
            .map(
                level ->
                    shares(
                        Objects.requireNonNull(level.spec().options().limits().driversPercent()),
                        percent ->
                            patches.ofQueue(
                                "raise limits.driversShare of queue %s to %d%%"
                                    .formatted(level.name(), percent),
                                level.name(),
                                "limits.driversShare",
                                Kubectl.string(percent + "%"),
                                limits(
                                    old ->
                                        new QueueLimits(
                                            old.workloads(),
                                            old.runningWorkloads(),
                                            percent,
                                            old.largestPod(),
                                            old.maxRuntime())))));
    Ladder ofPolicy =
        shares(
            of.state().policy().drivers().maxPercent(),
            percent ->
                patches.ofPolicy(
                    "raise drivers.maxShare of the policy to %d%%".formatted(percent),
                    "drivers.maxShare",
                    Kubectl.string(percent + "%"),
                    policy ->
                        policy.with(new DriverRule(percent, policy.drivers().workersTimeout()))));
    return Stream.concat(ofQueue, Stream.of(ofPolicy));
  }

  private static Ladder shares(int present, IntFunction<Change> change) {
    return Ladder.of(
        IntStream.rangeClosed(present / 10 + 1, 10)
            .mapToObj(tenths -> List.of(change.apply(10 * tenths))));
  }

  /** For a pod that asks for a priority above its queue's cap. */
  Ladder raiseMaxPriority() {
    Integer asked = of.pod().options().priority();
    if (asked == null || asked <= of.pod().priority()) {
      return Ladder.NONE;
    }
    int priority = asked;
    Queue level =
        of.declaring(of.queue(), spec -> spec.maxPriority() != null)
            .or(() -> of.declaring(of.queue(), spec -> true))
            .orElse(of.queue());
    return Ladder.of(
        raise(
            level,
            "maxPriority",
            Integer.toString(priority),
            spec -> spec.withMaxPriority(priority)));
  }

  private Resources largestRequest() {
    return of.ask().pods().stream().map(Pod::requests).reduce(Resources.NONE, Resources::max);
  }

  private Optional<Queue> declaringUsers() {
    return of.declaring(of.queue(), spec -> spec.options().users() != null);
  }

  private Change raise(Queue level, String path, String number, UnaryOperator<QueueSpec> edit) {
    return new Patches(of)
        .ofQueue(
            "raise %s of queue %s to %s".formatted(path, level.name(), number),
            level.name(),
            path,
            number,
            edit);
  }

  static UnaryOperator<QueueSpec> limits(UnaryOperator<QueueLimits> edit) {
    return spec ->
        spec.with(spec.options().with(edit.apply(spec.options().limits()), spec.options().users()));
  }

  private static UnaryOperator<QueueSpec> users(UserLimits users) {
    return spec -> spec.with(spec.options().with(spec.options().limits(), users));
  }
}
