package dev.berth.core.model.policy;

import dev.berth.core.model.keys.Framework;
import dev.berth.core.model.keys.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The cluster-wide settings.
 *
 * @param devices what the devices of a DeviceClass count as, by its name
 */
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
    Mappings mappings,
    Map<String, String> devices,
    HistoryRule history) {
  public static final Policy DEFAULT =
      new Policy(
          Order.GUARANTEE,
          Placement.AUTO,
          Duration.ofMinutes(5),
          Mode.ENFORCE,
          EvictionTimes.DEFAULT,
          TopologyKeys.DEFAULT);

  public boolean enforces() {
    return mode == Mode.ENFORCE;
  }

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
        Mappings.NONE,
        Map.of(),
        HistoryRule.DEFAULT);
  }

  public Policy with(FlakyRule rule) {
    return copy(draft -> draft.flakyNodes = rule);
  }

  public Policy with(DriverRule rule) {
    return copy(draft -> draft.drivers = rule);
  }

  public Policy with(AutoscalingRule rule) {
    return copy(draft -> draft.autoscaling = rule);
  }

  public Policy with(IsolationRule rule) {
    return copy(draft -> draft.isolation = rule);
  }

  public Policy with(StarvationRule rule) {
    return copy(draft -> draft.starvation = rule);
  }

  public Policy with(Mappings rules) {
    return copy(draft -> draft.mappings = rules);
  }

  /** In the order History. */
  public Policy byHistory(HistoryRule rule) {
    return copy(
        draft -> {
          draft.order = Order.HISTORY;
          draft.history = rule;
        });
  }

  public Policy withDevices(Map<String, String> countsAs) {
    return copy(draft -> draft.devices = countsAs);
  }

  public Policy withEviction(Mode newMode, EvictionTimes newTimes) {
    return copy(
        draft -> {
          draft.mode = newMode;
          draft.times = newTimes;
        });
  }

  private Policy copy(Consumer<Draft> change) {
    Draft draft = new Draft();
    change.accept(draft);
    return new Policy(
        draft.order,
        placement,
        gangTimeout,
        draft.mode,
        draft.times,
        topology,
        draft.flakyNodes,
        frameworks,
        draft.drivers,
        draft.autoscaling,
        draft.isolation,
        draft.starvation,
        draft.mappings,
        draft.devices,
        draft.history);
  }

  /** The fields that a copy may change. */
  private final class Draft {
    Order order = Policy.this.order;
    Mode mode = Policy.this.mode;
    EvictionTimes times = Policy.this.times;
    FlakyRule flakyNodes = Policy.this.flakyNodes;
    DriverRule drivers = Policy.this.drivers;
    AutoscalingRule autoscaling = Policy.this.autoscaling;
    IsolationRule isolation = Policy.this.isolation;
    StarvationRule starvation = Policy.this.starvation;
    Mappings mappings = Policy.this.mappings;
    Map<String, String> devices = Policy.this.devices;
    HistoryRule history = Policy.this.history;
  }

  /** How the queues' units are interleaved. */
  public enum Order {
    GUARANTEE,
    GUARANTEE_CPU_MEMORY,
    NEWEST_FIRST,
    UTILIZATION,
    HISTORY
  }

  /** Whether Berth evicts, only records whom it would evict, or does neither. */
  public enum Mode {
    ENFORCE,
    OBSERVE,
    DISABLED
  }
}
