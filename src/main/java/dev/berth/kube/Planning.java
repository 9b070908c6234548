package dev.berth.kube;

import dev.berth.core.decision.Decision;
import dev.berth.core.fault.Quarantine;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.Journal;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.PlacementFigures;
import dev.berth.core.view.QueueControls;
import dev.berth.kube.actuator.Actuator;
import dev.berth.kube.actuator.ApiServer;
import dev.berth.kube.actuator.EventLane;
import dev.berth.kube.actuator.HttpApiServer;
import dev.berth.kube.actuator.PodGroupPhases;
import dev.berth.kube.config.Configuration;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.config.StatusWriter;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.memory.EvictionKeeper;
import dev.berth.kube.memory.MemoryKeeper;
import dev.berth.kube.records.ClusterRecordStore;
import dev.berth.kube.records.Keepers;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.remedy.EventRemedies;
import dev.berth.kube.remedy.RemedyChecks;
import dev.berth.kube.translate.GroupKind;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.kube.usage.PastUsageFeed;
import dev.berth.kube.usage.UsageKeeper;
import dev.berth.kube.watch.ClusterMirrors;
import dev.berth.kube.watch.Mirror;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Watches in, the planner in the middle, writes out, all under one authority. It starts from fresh
 * lists and shares no queue with another, so nothing planned under one term acts under the next.
 */
final class Planning implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Planning.class);

  /** Well inside kube-scheduler's {@code httpTimeout}, during which it schedules nothing. */
  private static final Duration VERB_PATIENCE = Duration.ofSeconds(1);

  private static final Duration STATUS_PERIOD = Duration.ofSeconds(1);
  private static final Duration POD_CHECK_PERIOD = Duration.ofSeconds(1);
  private static final Duration EVENT_PERIOD = Duration.ofMillis(50);
  private static final Duration LAST_WRITES = Duration.ofSeconds(2);

  /**
   * Once the cluster is listed, the first pass waits no longer for the records. What comes later is
   * still taken in.
   */
  private static final Duration RECALL_PATIENCE = Duration.ofSeconds(5);

  private static final int PARALLEL_WRITES = 16;

  private final Authority term;

  /** The term's, until Berth begins to stop. Only the records are written after that. */
  private final Authority authority;

  private volatile boolean stopping;
  private final InstantSource clock = InstantSource.system();
  private final Metrics metrics;
  private final PlannerLoop loop;
  private final Actuator actuator;
  private final EventLane events;
  private final Configuration configuration;
  private final StatusWriter statuses;
  private final PodCheck podCheck;
  private final PodGroupPhases phases;
  private final RecordHealth recordHealth;
  private final Keepers keepers;
  private final EvictionKeeper evictions;
  private final MemoryKeeper memory;
  private final UsageKeeper usage;
  private final PastUsageFeed past;
  private final List<Mirror<?, ?>> mirrors = new ArrayList<>();

  /** The plan does not rest on it, so nothing waits for it. Null unless Berth is Volcano too. */
  private final @Nullable Mirror<?, ?> podGroups;

  private final ExecutorService writers =
      Executors.newFixedThreadPool(PARALLEL_WRITES, daemons("berth-writer"));
  private final ScheduledExecutorService chores =
      Executors.newScheduledThreadPool(6, daemons("berth-chore"));

  Planning(
      KubernetesClient client,
      PodTranslator pods,
      String installation,
      Authority term,
      Metrics metrics,
      Quarantine quarantine,
      Journal unwrittenUsage) {
    this.term = term;
    this.authority = term.unless(() -> stopping);
    this.metrics = metrics;
    RecordStore records = new ClusterRecordStore(client, installation, term, metrics);
    recordHealth = new RecordHealth(installation);
    keepers = new Keepers(recordHealth, daemons("berth-records"));
    usage = new UsageKeeper(unwrittenUsage, records, recordHealth, clock, term, metrics::used);
    ApiServer api = new HttpApiServer(client, authority, metrics);
    PlannerLoop planning = new PlannerLoop(clock, authority, metrics, VERB_PATIENCE, quarantine);
    loop = planning;
    past =
        new PastUsageFeed(
            usage.source(),
            clock,
            latest -> planning.submit(planner -> planner.setPastUsage(latest)));
    evictions = new EvictionKeeper(records, recordHealth, loop, clock);
    memory = new MemoryKeeper(records, recordHealth, loop, clock);
    actuator =
        new Actuator(
            api,
            pod -> PodCheck.read(client, pod),
            writers,
            clock,
            (request, answer, cause) ->
                planning.submit(planner -> planner.answered(request, answer, cause)));
    events =
        new EventLane(
            api,
            refs -> planning.read(planner -> planner.waitNotices(refs)).get(),
            new EventRemedies(() -> planning.read(RemedyChecks::copy).get(), System::nanoTime),
            clock,
            metrics);
    configuration = new Configuration(loop);
    statuses = new StatusWriter(api, clock);
    podCheck = new PodCheck(client, loop);
    mirrors.addAll(ClusterMirrors.of(client, pods, loop));
    mirrors.addAll(configuration.mirrors(client));
    phases = new PodGroupPhases(api, clock, pods.excludedNamespaces());
    podGroups =
        pods.answersTo(PodGroupPhases.SCHEDULER)
            ? new Mirror<>(
                "the phases of " + GroupKind.VOLCANO.name(),
                client.genericKubernetesResources(GroupKind.VOLCANO.definition()).inAnyNamespace(),
                true,
                phases::read,
                phases::changed)
            : null;
  }

  void start(Consumer<Planner> setUp) {
    loop.submit(setUp);
    loop.start(
        new Planner(clock, new ClusterOutbox(authority, actuator, events, this::archive, metrics)));
    // A standby needs no past, as it starts afresh when it comes to lead.
    boolean leads = !term.equals(Authority.NONE);
    if (leads) {
      loop.submit(planner -> planner.meter(usage::observe));
      List.of(usage, evictions, memory).forEach(keepers::start);
      repeat(STATUS_PERIOD, past::feedIfDue);
    }
    var unused =
        CompletableFuture.allOf(
                mirrors.stream().map(Mirror::start).toArray(CompletableFuture<?>[]::new))
            .thenCompose(listed -> leads ? recalled() : CompletableFuture.completedFuture(true))
            .thenAccept(this::beginToPlan);
    repeat(POD_CHECK_PERIOD, podCheck::run);
    repeat(EVENT_PERIOD, () -> events.flush(actuator::isBusy));
    repeat(STATUS_PERIOD, () -> statuses.write(loop.read(configuration::view).get()));
    // Apart from the statuses, so that a slow API server does not freeze the metrics.
    repeat(STATUS_PERIOD, () -> loop.read(Figures::of).get().publish(metrics));
    if (podGroups != null) {
      var unusedListing = podGroups.start();
      repeat(STATUS_PERIOD, phases::write);
    }
  }

  private void archive(Decision decision) {
    if (term.mayAct()) {
      evictions.note(decision);
    }
  }

  /** For when the cluster is listed, and the policy with it. False if the records are too slow. */
  private CompletableFuture<Boolean> recalled() {
    CompletableFuture<Policy.Order> order = new CompletableFuture<>();
    loop.submit(planner -> order.complete(planner.view().order()));
    return order
        .thenCompose(
            it -> CompletableFuture.allOf(evictions.begun(), memory.begun(), past.readyFor(it)))
        .thenApply(nothing -> true)
        .completeOnTimeout(false, RECALL_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void beginToPlan(boolean recalled) {
    if (!recalled) {
      LOG.warn("Planning before the records have been read");
    }
    loop.factsLoaded();
  }

  Authority term() {
    return term;
  }

  boolean mayAct() {
    return authority.mayAct();
  }

  UsageSource usage() {
    return usage.source();
  }

  RecordHealth recordHealth() {
    return recordHealth;
  }

  PlannerLoop loop() {
    return loop;
  }

  List<InvalidObject> invalidObjects() {
    return configuration.invalidObjects();
  }

  /** Every instance has the same kinds, in the same order. */
  List<Mirror<?, ?>> mirrors() {
    return mirrors;
  }

  /** The kinds whose first list has not arrived. */
  List<String> unlistedKinds() {
    return mirrors.stream().filter(mirror -> !mirror.hasListed()).map(Mirror::kind).toList();
  }

  @Override
  public void close() {
    loop.close();
    mirrors.forEach(Mirror::close);
    if (podGroups != null) {
      podGroups.close();
    }
    keepers.close();
    usage.close();
    chores.shutdownNow();
    writers.shutdownNow();
  }

  /** Acts no more, and leaves the cluster and the records as the next planner should find them. */
  void finish() {
    stopping = true;
    awaitWrites();
    loop.awaitPass(LAST_WRITES);
    flushRecords();
  }

  void flushRecords() {
    keepers.flush();
  }

  /** Gives the writes that are on their way a moment to be answered. */
  private void awaitWrites() {
    writers.shutdown();
    try {
      if (!writers.awaitTermination(LAST_WRITES.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.warn("Stopping with writes unanswered");
      }
    } catch (InterruptedException hurried) {
      Thread.currentThread().interrupt();
    }
  }

  private void repeat(Duration period, Chore chore) {
    Runnable surviving =
        () -> {
          try {
            chore.run();
          } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
          } catch (ExecutionException | RuntimeException failure) {
            LOG.error("A report failed, and will be tried again", failure);
          }
        };
    var unused =
        chores.scheduleWithFixedDelay(surviving, 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  private interface Chore {
    void run() throws InterruptedException, ExecutionException;
  }

  private record Figures(
      List<PartitionReport> partitions,
      Map<String, List<QueueReport>> queuesByPartition,
      List<ReservationReport> reservations,
      PlacementFigures placement,
      List<QueueReport> queues,
      List<QueueControls> controls,
      Resources capacity,
      List<MaintenanceView> maintenance,
      int flakyNodes,
      int isolatedNodes,
      Map<NodeHold.Cause, Integer> heldNodes) {
    static Figures of(Planner planner) {
      return new Figures(
          planner.partitionReports(),
          planner.queueReportsByPartition(),
          planner.reservationReports(),
          planner.placementFigures(),
          planner.queueReports(),
          planner.view().controls(),
          planner.capacity(),
          planner.view().maintenance(),
          planner.view().flakyNodes(),
          planner.view().isolatedNodes(),
          planner.view().heldNodes());
    }

    void publish(Metrics metrics) {
      // The last report of one term can meet the first of the next.
      synchronized (metrics) {
        metrics.report(queues, capacity);
        metrics.controls(controls);
        metrics.placement(placement);
        metrics.maintenance(maintenance);
        metrics.flakyNodes(flakyNodes);
        metrics.isolatedNodes(isolatedNodes);
        metrics.heldNodes(heldNodes);
        metrics.partitions(partitions, queuesByPartition);
        metrics.credits(queues, queuesByPartition);
        metrics.reservations(reservations);
      }
    }
  }
}
