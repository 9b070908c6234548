package dev.berth.simulator;

import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationLimits;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A Queue to apply. It claims the namespace of its own name. Cpu is in millicores. */
public final class Queue {
  private final String name;
  private final Map<String, Amount> guarantee = new TreeMap<>();
  private final Map<String, Amount> max = new TreeMap<>();
  private @Nullable Integer maxPriority;
  private EvictionTimes.Overrides times = EvictionTimes.Overrides.NONE;

  private Position position = Position.UNDER_ROOT;

  private QueueOptions options = QueueOptions.NONE;
  private @Nullable Boolean movable;
  private QueuePartitions partitions = QueuePartitions.NONE;
  private @Nullable ReservationLimits bookable;
  private Submitters submitters = Submitters.NOBODY;
  private @Nullable NamespaceQueues template;

  private Queue(String name) {
    this.name = name;
  }

  public static Queue named(String name) {
    return new Queue(name);
  }

  public Queue guarantee(String resource, long amount) {
    guarantee.put(resource, new Amount.Quantity(amount));
    return this;
  }

  public Queue guaranteePercent(String resource, int percent) {
    guarantee.put(resource, new Amount.Share(BigDecimal.valueOf(percent)));
    return this;
  }

  public Queue max(String resource, long amount) {
    max.put(resource, new Amount.Quantity(amount));
    return this;
  }

  public Queue maxPercent(String resource, int percent) {
    max.put(resource, new Amount.Share(BigDecimal.valueOf(percent)));
    return this;
  }

  public Queue guaranteeWeight(String resource, int weight) {
    guarantee.put(resource, new Amount.Weight(BigDecimal.valueOf(weight)));
    return this;
  }

  public Queue under(String parent) {
    position = new Position(parent, position.priority());
    return this;
  }

  public Queue priority(int priority) {
    position = new Position(position.parent(), priority);
    return this;
  }

  public Queue maxPriority(int priority) {
    maxPriority = priority;
    return this;
  }

  public Queue times(EvictionTimes.Overrides own) {
    times = own;
    return this;
  }

  public Queue options(QueueOptions own) {
    options = own;
    return this;
  }

  public Queue movable(boolean mayMove) {
    movable = mayMove;
    return this;
  }

  public Queue partitions(QueuePartitions own) {
    partitions = own;
    return this;
  }

  /** Lets Reservations book its whole guarantee. */
  public Queue bookable() {
    bookable = ReservationLimits.WHOLE_GUARANTEE;
    return this;
  }

  public Queue submitters(Submitters who) {
    submitters = who;
    return this;
  }

  public Queue namespaceQueues(NamespaceQueues leaves) {
    template = leaves;
    return this;
  }

  String name() {
    return name;
  }

  QueueSpec build(Instant createdAt) {
    return new QueueSpec(
            name, createdAt, List.of(name), List.of(), guarantee, max, maxPriority, times)
        .with(position)
        .with(partitions)
        .with(submitters, template)
        .with((bookable == null ? options : options.with(bookable)).withMovable(movable));
  }

  @Override
  public String toString() {
    return "guarantee "
        + guarantee
        + ", max "
        + max
        + (submitters.equals(Submitters.NOBODY) ? "" : ", " + submitters)
        + (partitions.equals(QueuePartitions.NONE) ? "" : ", " + partitions)
        + (bookable == null ? "" : ", bookable")
        + (movable == null ? "" : ", movable " + movable)
        + (template == null ? "" : ", " + template)
        + (position.equals(Position.UNDER_ROOT) ? "" : ", " + position)
        + (options.equals(QueueOptions.NONE) ? "" : ", " + options);
  }
}
