package dev.berth.core.remedy;

import dev.berth.core.decision.Step;
import dev.berth.core.explain.Phrases;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.moves.PodsInTheWay;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What would let Berth evict for the unit. */
record EvictionChanges(Wait of) {
  private static final int MOST_QUEUES_TO_MOVE = 3;

  /** There is no command, since turning evictions on is not for one pod's sake. */
  Change enforce() {
    return new Change(
        "set eviction.mode of the policy to Enforce",
        null,
        edits ->
            edits.editPolicy(policy -> policy.withEviction(Policy.Mode.ENFORCE, policy.times())));
  }

  /** Wherever the victims have it from, to no less than they have run. */
  Ladder lowerMinRuntime() {
    // The policy has the empty name.
    Map<String, Duration> shortest = new TreeMap<>();
    for (Pod victim : victims()) {
      Duration left = Duration.between(of.ask().now(), of.ask().maturityOf(victim.unit()));
      Duration run =
          of.ask().queues().timesFor(victim, of.state().policy()).minRuntime().minus(left);
      String source =
          Objects.requireNonNullElse(
              of.ask().queues().of(victim.account()).sourceOfMinRuntime(), "");
      shortest.merge(
          source,
          Duration.ofMinutes(Math.max(0, run.toMinutes())),
          BinaryOperator.minBy(Comparator.<Duration>naturalOrder()));
    }
    return Ladder.of(
        Stream.of(
            shortest.entrySet().stream().map(it -> lower(it.getKey(), it.getValue())).toList()));
  }

  private Change lower(String queue, Duration time) {
    String text =
        "lower eviction.minRuntime of %s to %s"
            .formatted(queue.isEmpty() ? "the policy" : "queue " + queue, Durations.format(time));
    String value = Kubectl.string(Durations.format(time));
    EvictionTimes.Overrides lower = new EvictionTimes.Overrides(time, null, null);
    Patches patches = new Patches(of);
    return queue.isEmpty()
        ? patches.ofPolicy(
            text,
            "eviction.minRuntime",
            value,
            policy -> policy.withEviction(policy.mode(), policy.times().overriddenBy(lower)))
        : patches.ofQueue(
            text,
            queue,
            "eviction.minRuntime",
            value,
            spec ->
                spec.with(
                    new EvictionTimes.Overrides(
                        time,
                        spec.times().notice(),
                        spec.times().maxGrace(),
                        spec.times().budgetDeadline())));
  }

  /** For a unit that lacks only unbroken room. */
  Ladder allowMoves() {
    List<Change> changes =
        PodsInTheWay.unmovableQueues(of.ask())
            .map(Queue::name)
            .filter(of.edits()::isDeclared)
            .limit(MOST_QUEUES_TO_MOVE)
            .map(
                queue ->
                    new Patches(of)
                        .ofQueue(
                            "set movable of queue %s to true, so that its pods may be restarted on other nodes"
                                .formatted(queue),
                            queue,
                            "movable",
                            "true",
                            spec -> spec.with(spec.options().withMovable(true))))
            .toList();
    return Ladder.of(
        IntStream.rangeClosed(1, changes.size()).mapToObj(size -> changes.subList(0, size)));
  }

  /** There is no command, since a budget is for its owner to loosen. */
  Ladder liftBudgets() {
    String namespace = of.pod().ref().namespace();
    List<Pod> victims = victims();
    List<BudgetInfo> budgets =
        victims.stream()
            .flatMap(pod -> of.state().budgets().infosOver(pod).stream())
            .distinct()
            .toList();
    String which =
        budgets.stream().allMatch(budget -> budget.namespace().equals(namespace))
            ? Phrases.listed(budgets.stream().map(BudgetInfo::name).toList())
            : "over the pods in its way, of queue "
                + Phrases.listed(
                    victims.stream().map(pod -> pod.account().name()).distinct().toList())
                + ",";
    return budgets.isEmpty()
        ? Ladder.NONE
        : Ladder.of(
            new Change(
                "have the owner of the PodDisruptionBudget %s lift it".formatted(which),
                null,
                edits -> budgets.forEach(edits::lift)));
  }

  /** Those that the refusal names. A gang goes by its workload's name. */
  private List<Pod> victims() {
    List<Pod> victims = new ArrayList<>();
    of.refusal().steps().stream()
        .flatMap(Step::walk)
        .filter(step -> step.kind() == Step.Kind.VICTIM)
        .forEach(
            step ->
                of.state().index().inNamespace(Objects.requireNonNull(step.namespace())).stream()
                    .filter(pod -> pod.hasUnit() && pod.isBound())
                    .filter(
                        pod ->
                            pod.ref().name().equals(step.name())
                                || (pod.unit().isGang()
                                    && pod.workload().key().name().equals(step.name())))
                    .min(Pod.BY_AGE)
                    .ifPresent(victims::add));
    return victims;
  }
}
