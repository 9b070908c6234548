package dev.berth.metrics;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.usage.meter.Totals;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.PlacementFigures;
import dev.berth.core.view.QueueControls;
import dev.berth.tls.Expiries;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every series that Berth publishes. Each exists from the start, at zero. Thread-safe. */
public final class Metrics {
  private static final Duration[] QUICK_BUCKETS =
      Stream.of(
              100, 250, 500, 1_000, 2_000, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000,
              1_000_000, 5_000_000)
          .map(micros -> Duration.of(micros, ChronoUnit.MICROS))
          .toArray(Duration[]::new);

  /** An enum whose constants are the values of a label. */
  public interface Label {
    String name();

    default String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public enum Verb implements Label {
    FILTER,
    PRIORITIZE,
    PREEMPT
  }

  /** Why a verb did not get the planner's answer. */
  public enum VerbFailure implements Label {
    MALFORMED,
    UNANSWERED
  }

  /** A TLS listener. */
  public enum Listener implements Label {
    EXTENDER,
    WEBHOOK,
    API
  }

  public enum Write implements Label {
    NOMINATE,
    LIFT_GATE,
    SHOW,
    MARK,
    DRY_RUN,
    EVICT,
    EXPIRE,
    DELETE,
    EVENT,
    STATUS,
    ANNOTATE_NODE,
    RECORD
  }

  public enum WriteResult implements Label {
    OK,
    GONE,
    REFUSED,
    FAILED
  }

  private record Pair(Enum<?> first, Enum<?> second) {}

  private final MeterRegistry registry;
  private final CertificateMeters certificates;
  private final Map<Pair, Counter> counters = new ConcurrentHashMap<>();
  private final Map<Verb, Timer> verbs = new EnumMap<>(Verb.class);
  private final Map<HoldLoss, Counter> lostHolds = new EnumMap<>(HoldLoss.class);
  private final Map<String, QueueMeters> queues = new ConcurrentHashMap<>();
  private final ResourceGauges capacity;
  private final ParentMeters parents;
  private final UsageMeters usage;
  private final ControlMeters controls;
  private final CreditMeters credits;
  private final PlacementMeters placement;
  private final PartitionMeters partitions;
  private final ReservationMeters reservations;
  private final MaintenanceMeters maintenance;
  private final Timer passes;
  private final Counter faults;
  private final Counter droppedEvents;
  private final Counter dropouts;
  private volatile int flakyNodes;
  private volatile Map<NodeHold.Cause, Integer> heldNodes = Map.of();
  private volatile int isolatedNodes;
  private volatile BooleanSupplier leading = () -> false;
  private volatile IntSupplier failingTopics = () -> 0;
  private volatile IntSupplier unreadableRecords = () -> 0;

  public Metrics(MeterRegistry registry) {
    this.registry = registry;
    certificates = new CertificateMeters(registry);
    capacity =
        new ResourceGauges(
            registry, "berth.capacity", "The capacity that the queues share", Tags.empty());
    placement = new PlacementMeters(registry);
    partitions = new PartitionMeters(registry);
    reservations = new ReservationMeters(registry);
    maintenance = new MaintenanceMeters(registry);
    passes = quickTimer("berth.plan.duration", "Time of one pass of the planner", Tags.empty());
    faults = counter("berth.planner.faults", "Defects that the planner survived");
    droppedEvents =
        counter("berth.events.dropped", "Events not written because too many were in line");
    dropouts =
        counter(
            "berth.node.dropouts",
            "Times that a node in service stopped being ready or was deleted");
    Gauge.builder("berth.flaky.nodes", () -> flakyNodes)
        .description("Nodes that are tried last for dropping out")
        .register(registry);
    Gauge.builder("berth.isolated.nodes", () -> isolatedNodes)
        .description("Nodes that one workload has to itself")
        .register(registry);
    for (NodeHold.Cause cause : NodeHold.Cause.values()) {
      Gauge.builder("berth.held.nodes", () -> heldNodes.getOrDefault(cause, 0))
          .description(
              "Nodes that are held for a pod or gang, because it starves or they arrived for it")
          .tag("cause", cause.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
    Gauge.builder("berth.leader", () -> leading.getAsBoolean() ? 1 : 0)
        .description("1 on the replica that may act, 0 on a standby")
        .register(registry);
    for (Outcome outcome : Outcome.values()) {
      outcome.reasons().forEach(reason -> decisions(outcome, reason).increment(0));
    }
    for (HoldLoss cause : HoldLoss.values()) {
      lostHolds.put(
          cause,
          counter(
              "berth.holds.lost",
              "Holds ended by an unmanaged pod, kube-scheduler or a change of the node, once for a"
                  + " gang",
              "cause",
              cause.name().toLowerCase(Locale.ROOT)));
    }
    registerRecords();
    registerVerbs();
    registerWrites();
    parents = new ParentMeters(registry);
    usage = new UsageMeters(registry);
    controls = new ControlMeters(registry);
    credits = new CreditMeters(registry);
    capacity.set(ResourceGauges.amounts(Resources.NONE, ResourceGauges.ALWAYS_SHOWN));
    queues.put(QueueSpec.DEFAULT, new QueueMeters(registry, QueueSpec.DEFAULT));
  }

  private void registerRecords() {
    Gauge.builder("berth.records.failing", () -> failingTopics.getAsInt())
        .description("Topics whose Records cannot be read or written at present")
        .register(registry);
    Gauge.builder("berth.records.unreadable", () -> unreadableRecords.getAsInt())
        .description("Records that are damaged, or in the format of a later version")
        .register(registry);
  }

  private void registerVerbs() {
    for (Verb verb : Verb.values()) {
      verbs.put(
          verb,
          quickTimer(
              "berth.verb.duration",
              "Time to answer kube-scheduler, including the wait for the planner",
              Tags.of("verb", verb.label())));
      for (VerbFailure cause : VerbFailure.values()) {
        counters.put(
            new Pair(verb, cause),
            counter(
                "berth.verb.failures",
                "Calls that did not get the planner's answer",
                "verb",
                verb.label(),
                "cause",
                cause.label()));
      }
    }
  }

  private void registerWrites() {
    for (Write kind : Write.values()) {
      for (WriteResult result : WriteResult.values()) {
        counters.put(
            new Pair(kind, result),
            counter(
                "berth.api.writes",
                "Writes to the API server",
                "kind",
                kind.label(),
                "result",
                result.label()));
      }
    }
  }

  /** Tells whether this replica leads. Each scrape asks, so the answer must not block. */
  public void leading(BooleanSupplier source) {
    leading = source;
  }

  /** Tells what is wrong with the records. Each scrape asks, so the answers must not block. */
  public void keeping(IntSupplier failing, IntSupplier unreadable) {
    failingTopics = failing;
    unreadableRecords = unreadable;
  }

  /** Publishes the age of one kind's watch. Each scrape asks, so the answer must not block. */
  public void watching(String kind, Supplier<Duration> age) {
    TimeGauge.builder("berth.watch.age", () -> age.get().toMillis(), TimeUnit.MILLISECONDS)
        .description(
            "Time since the API server last answered about this kind, which stays under about two"
                + " minutes even if the kind is quiet")
        .tag("kind", kind)
        .register(registry);
  }

  public void listening(Listener listener, Expiries expiries) {
    certificates.follow(listener, expiries);
  }

  public void holdLost(HoldLoss cause) {
    requireNonNull(lostHolds.get(cause)).increment();
  }

  public void nodeDroppedOut() {
    dropouts.increment();
  }

  public void isolatedNodes(int count) {
    isolatedNodes = count;
  }

  public void heldNodes(Map<NodeHold.Cause, Integer> counts) {
    heldNodes = counts;
  }

  public void maintenance(List<MaintenanceView> nodes) {
    maintenance.report(nodes);
  }

  public void flakyNodes(int count) {
    flakyNodes = count;
  }

  public void placement(PlacementFigures figures) {
    placement.report(figures);
  }

  /** One caller only. */
  public void reservations(List<ReservationReport> reports) {
    reservations.report(reports);
  }

  /** One caller only. */
  public void partitions(List<PartitionReport> reports, Map<String, List<QueueReport>> queues) {
    partitions.report(reports, queues);
  }

  public void decided(Decision decision) {
    decisions(decision.outcome(), decision.reason()).increment();
    if (decision.outcome() == Outcome.PLACED) {
      queue(decision.queue()).waited(decision.age());
    } else if (decision.outcome() == Outcome.EVICTED) {
      queue(decision.queue()).evicted(decision.reason());
    }
  }

  public void used(Totals totals) {
    usage.count(totals);
  }

  public void workloadPlaced(String queue, int racks) {
    queue(queue).workloadPlaced(racks);
  }

  /**
   * Publishes the figures of these queues, and removes the series of any other. One caller only.
   */
  public void report(List<QueueReport> reports, Resources clusterCapacity) {
    Set<String> resources = new HashSet<>(ResourceGauges.ALWAYS_SHOWN);
    resources.addAll(clusterCapacity.names());
    capacity.set(ResourceGauges.amounts(clusterCapacity, resources));
    Set<String> gone = new HashSet<>(queues.keySet());
    for (QueueReport report : reports) {
      if (report.place().leaf()) {
        gone.remove(report.name());
        queue(report.name()).report(report, resources);
      }
    }
    parents.report(reports, resources);
    usage.keepOnly(reports.stream().map(QueueReport::name).collect(Collectors.toSet()));
    for (String name : gone) {
      queues.computeIfPresent(
          name,
          (unused, meters) -> {
            meters.remove();
            return null;
          });
    }
  }

  /** Takes the queues of the default partition, and of the others. One caller only. */
  public void credits(List<QueueReport> queues, Map<String, List<QueueReport>> elsewhere) {
    Map<String, List<QueueReport>> all = new HashMap<>(elsewhere);
    all.put(PartitionSpec.DEFAULT, queues);
    credits.report(all);
  }

  /** One caller only. */
  public void controls(List<QueueControls> all) {
    controls.report(all);
  }

  public void answered(Verb verb, long nanos) {
    requireNonNull(verbs.get(verb)).record(nanos, TimeUnit.NANOSECONDS);
  }

  public void failed(Verb verb, VerbFailure cause) {
    requireNonNull(counters.get(new Pair(verb, cause))).increment();
  }

  public void wrote(Write kind, WriteResult result) {
    requireNonNull(counters.get(new Pair(kind, result))).increment();
  }

  public void planned(long nanos) {
    passes.record(nanos, TimeUnit.NANOSECONDS);
  }

  public void fault() {
    faults.increment();
  }

  public void eventDropped() {
    droppedEvents.increment();
  }

  private QueueMeters queue(String name) {
    return queues.computeIfAbsent(name, unused -> new QueueMeters(registry, name));
  }

  private Counter decisions(Outcome outcome, Reason reason) {
    return counters.computeIfAbsent(
        new Pair(outcome, reason),
        unused ->
            counter(
                "berth.decisions",
                "Decisions about pods",
                "outcome",
                outcome.publicName(),
                "reason",
                reason.publicName()));
  }

  private Counter counter(String name, String description, String... tags) {
    return Counter.builder(name).description(description).tags(tags).register(registry);
  }

  private Timer quickTimer(String name, String description, Tags tags) {
    return Timer.builder(name)
        .description(description)
        .tags(tags)
        .serviceLevelObjectives(QUICK_BUCKETS)
        .register(registry);
  }
}
