package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the spec of a Queue or a policy into the core's record. An invalid one is refused with an
 * {@link IllegalArgumentException} whose message names the field and the cause.
 */
public final class Specs {
  private static final Map<String, Policy.Order> ORDERS =
      Map.of(
          "Guarantee",
          Policy.Order.GUARANTEE,
          "GuaranteeCpuMemory",
          Policy.Order.GUARANTEE_CPU_MEMORY,
          "NewestFirst",
          Policy.Order.NEWEST_FIRST,
          "Utilization",
          Policy.Order.UTILIZATION,
          "History",
          Policy.Order.HISTORY);
  private static final Map<String, Policy.Mode> MODES =
      Map.of(
          "Enforce",
          Policy.Mode.ENFORCE,
          "Observe",
          Policy.Mode.OBSERVE,
          "Disabled",
          Policy.Mode.DISABLED);
  static final Map<String, Placement> PLACEMENTS =
      Stream.of(Placement.values())
          .collect(Collectors.toMap(Placement::publicName, placement -> placement));

  private Specs() {}

  public static QueueSpec queue(String name, Instant createdAt, QueueResource.Spec spec) {
    QueueResource.Eviction eviction =
        requireNonNullElse(spec.eviction(), new QueueResource.Eviction(null, null, null, null));
    return new QueueSpec(
            name,
            createdAt,
            distinct(spec.namespaces(), List.of()),
            List.of(),
            Amounts.parse("guarantee", spec.guarantee()),
            Amounts.parse("max", spec.max()),
            spec.maxPriority(),
            times(
                eviction.minRuntime(),
                eviction.notice(),
                eviction.maxGrace(),
                eviction.budgetDeadline()))
        .with(
            AccessSpecs.submitters(spec.submitters()),
            AccessSpecs.namespaceQueues(spec.namespaceQueues()))
        .with(QueueOptionSpecs.read(spec))
        .with(PartitionSpecs.ofQueue(spec))
        .with(QueueStates.parse(spec.state()))
        .with(new Position(spec.parent(), requireNonNullElse(spec.priority(), 0)));
  }

  public static Policy policy(PolicyResource.Spec spec) {
    Policy defaults = Policy.DEFAULT;
    PolicyResource.Eviction eviction =
        requireNonNullElse(
            spec.eviction(), new PolicyResource.Eviction(null, null, null, null, null));
    PolicyResource.Topology topology =
        requireNonNullElse(spec.topology(), new PolicyResource.Topology(null, null, null, null));
    Duration gangTimeout =
        requireNonNullElse(
            Durations.parse("gangTimeout", spec.gangTimeout()), defaults.gangTimeout());
    if (gangTimeout.isZero()) {
      throw new IllegalArgumentException(
          "gangTimeout must be above zero, or every gang would be rolled back as it starts");
    }
    return new Policy(
        choice("order", spec.order(), ORDERS, defaults.order()),
        choice("placement", spec.placement(), PLACEMENTS, defaults.placement()),
        gangTimeout,
        choice("eviction.mode", eviction.mode(), MODES, defaults.mode()),
        defaults
            .times()
            .overriddenBy(
                times(
                    eviction.minRuntime(),
                    eviction.notice(),
                    eviction.maxGrace(),
                    eviction.budgetDeadline())),
        new TopologyKeys(
            distinct(topology.zone(), defaults.topology().zone()),
            distinct(topology.rack(), defaults.topology().rack()),
            distinct(topology.host(), defaults.topology().host()),
            Levels.read(topology.levels())),
        flakyRule(spec.flakyNodes()),
        FrameworkRows.parse(spec.frameworks()),
        DriverRules.parse(spec.drivers()),
        AutoscalingSpecs.read(spec.autoscaling()),
        spec.isolation() == null
            ? defaults.isolation()
            : new IsolationRule(distinct(spec.isolation().queues(), List.of())),
        StarvationRules.parse(spec.starvation()),
        AccessSpecs.mappings(spec.mappings()),
        DeviceRows.parse(spec.devices()),
        HistoryRules.parse(spec.history()));
  }

  private static FlakyRule flakyRule(PolicyResource.@Nullable FlakyNodes spec) {
    FlakyRule defaults = FlakyRule.DEFAULT;
    if (spec == null) {
      return defaults;
    }
    int strikes = requireNonNullElse(spec.strikes(), defaults.strikes());
    if (strikes < 0 || strikes > FlakyRule.MOST_STRIKES) {
      throw new IllegalArgumentException(
          "flakyNodes.strikes is %d, and must be from 0 to %d"
              .formatted(strikes, FlakyRule.MOST_STRIKES));
    }
    Duration window =
        requireNonNullElse(Durations.parse("flakyNodes.window", spec.window()), defaults.window());
    Duration avoidFor =
        requireNonNullElse(
            Durations.parse("flakyNodes.avoidFor", spec.avoidFor()), defaults.avoidFor());
    if (window.isZero() || avoidFor.isZero()) {
      throw new IllegalArgumentException(
          "flakyNodes.%s must be above zero; to avoid no node, set flakyNodes.strikes to 0"
              .formatted(window.isZero() ? "window" : "avoidFor"));
    }
    return new FlakyRule(strikes, window, avoidFor);
  }

  /** The spec that says all of {@code policy}, defaults too. */
  public static PolicyResource.Spec spelledOut(Policy policy) {
    EvictionTimes times = policy.times();
    return new PolicyResource.Spec(
        nameOf(policy.order(), ORDERS),
        policy.placement().publicName(),
        Durations.format(policy.gangTimeout()),
        new PolicyResource.Eviction(
            nameOf(policy.mode(), MODES),
            Durations.format(times.minRuntime()),
            Durations.format(times.notice()),
            Durations.format(times.maxGrace()),
            times.budgetDeadline() == null ? null : Durations.format(times.budgetDeadline())),
        new PolicyResource.Topology(
            policy.topology().zone(),
            policy.topology().rack(),
            policy.topology().host(),
            Levels.spelledOut(policy.topology())),
        new PolicyResource.FlakyNodes(
            policy.flakyNodes().strikes(),
            Durations.format(policy.flakyNodes().window()),
            Durations.format(policy.flakyNodes().avoidFor())),
        FrameworkRows.spelledOut(policy.frameworks()),
        DriverRules.spelledOut(policy.drivers()),
        AutoscalingSpecs.spelledOut(policy.autoscaling()),
        new PolicyResource.Isolation(policy.isolation().queues()),
        StarvationRules.spelledOut(policy.starvation()),
        AccessSpecs.spelledOut(policy.mappings()),
        DeviceRows.spelledOut(policy.devices()),
        HistoryRules.spelledOut(policy.history()));
  }

  private static EvictionTimes.Overrides times(
      @Nullable String minRuntime,
      @Nullable String notice,
      @Nullable String maxGrace,
      @Nullable String budgetDeadline) {
    return new EvictionTimes.Overrides(
        Durations.parse("eviction.minRuntime", minRuntime),
        Durations.parse("eviction.notice", notice),
        Durations.parse("eviction.maxGrace", maxGrace),
        Durations.parse("eviction.budgetDeadline", budgetDeadline));
  }

  static List<String> distinct(@Nullable List<String> names, List<String> leftOut) {
    return names == null ? leftOut : names.stream().filter(Objects::nonNull).distinct().toList();
  }

  static <E> E choice(String field, @Nullable String name, Map<String, E> choices, E leftOut) {
    E chosen = name == null ? leftOut : choices.get(name);
    if (chosen == null) {
      throw new IllegalArgumentException(
          "%s is \"%s\", and must be one of %s"
              .formatted(field, name, String.join(", ", new TreeSet<>(choices.keySet()))));
    }
    return chosen;
  }

  static <E> String nameOf(E chosen, Map<String, E> choices) {
    return choices.entrySet().stream()
        .filter(choice -> choice.getValue().equals(chosen))
        .findFirst()
        .orElseThrow()
        .getKey();
  }
}
