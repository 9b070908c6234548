package dev.berth.core.model;

import java.time.Duration;
import java.util.List;

/** The cluster-wide settings. */
public record Policy(
    Order order,
    Placement placement,
    Duration gangTimeout,
    Mode mode,
    EvictionTimes times,
    TopologyKeys topology,
    FlakyRule flakyNodes,
    List<Framework> frameworks,
    DriverRule drivers,
    AutoscalingRule autoscaling,
    IsolationRule isolation,
    StarvationRule starvation,
    Mappings mappings) {
  public static final Policy DEFAULT =
      new Policy(
          Order.GUARANTEE,
          Placement.AUTO,
          Duration.ofMinutes(5),
          Mode.ENFORCE,
          EvictionTimes.DEFAULT,
          TopologyKeys.DEFAULT);

  /** With the default for each later setting. */
  public Policy(
      Order order,
      Placement placement,
      Duration gangTimeout,
      Mode mode,
      EvictionTimes times,
      TopologyKeys topology) {
    this(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        FlakyRule.DEFAULT,
        List.of(),
        DriverRule.DEFAULT,
        AutoscalingRule.DEFAULT,
        IsolationRule.DEFAULT,
        StarvationRule.DEFAULT,
        Mappings.NONE);
  }

  public Policy with(FlakyRule rule) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        rule,
        frameworks,
        drivers,
        autoscaling,
        isolation,
        starvation,
        mappings);
  }

  public Policy with(DriverRule rule) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        flakyNodes,
        frameworks,
        rule,
        autoscaling,
        isolation,
        starvation,
        mappings);
  }

  public Policy with(AutoscalingRule rule) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        flakyNodes,
        frameworks,
        drivers,
        rule,
        isolation,
        starvation,
        mappings);
  }

  public Policy with(IsolationRule rule) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        flakyNodes,
        frameworks,
        drivers,
        autoscaling,
        rule,
        starvation,
        mappings);
  }

  public Policy with(StarvationRule rule) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        flakyNodes,
        frameworks,
        drivers,
        autoscaling,
        isolation,
        rule,
        mappings);
  }

  public Policy with(Mappings rules) {
    return new Policy(
        order,
        placement,
        gangTimeout,
        mode,
        times,
        topology,
        flakyNodes,
        frameworks,
        drivers,
        autoscaling,
        isolation,
        starvation,
        rules);
  }

  /** How the queues' units are interleaved. */
  public enum Order {
    GUARANTEE,
    GUARANTEE_CPU_MEMORY,
    NEWEST_FIRST,
    UTILIZATION
  }

  /** Whether Berth evicts, only records whom it would evict, or does neither. */
  public enum Mode {
    ENFORCE,
    OBSERVE,
    DISABLED
  }
}
