package dev.berth.kube;

import dev.berth.core.fault.Quarantine;
import dev.berth.core.plan.Planner;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.Journal;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.leadership.Leadership;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.proposal.Admission;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.kube.watch.Mirror;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The running service. Whenever a term begins or ends it throws its {@link Planning} away and reads
 * the cluster again, so a new leader knows just what a new process would. A standby plans too, to
 * no effect: that shows it fit to take over, and keeps its code warm. It starts afresh after a
 * fault of the planner too, but remembers what to blame.
 */
public final class Service implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Service.class);

  /** Only the start of a term waits for this. Its end takes effect at once. */
  private static final Duration TERM_CHECK = Duration.ofMillis(50);

  /** Lets writes drain and binds in flight land, so that the new lists show them. */
  private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(3);

  private final KubernetesClient client;
  private final PodTranslator pods;
  private final String installation;
  private final Leadership leadership;
  private final Metrics metrics;
  private final Consumer<Planner> plannerSetUp;
  private final ScheduledExecutorService termChecks =
      Executors.newSingleThreadScheduledExecutor(Planning.daemons("berth-term"));
  private final Journal unwrittenUsage = new Journal();
  private volatile Planning planning;
  private volatile boolean wasReady;

  // Guarded by this. The quarantine is the planner's thread's until that has failed.
  private Quarantine quarantine = new Quarantine(InstantSource.system());
  private @Nullable Long failedAtNanos;
  private boolean hopeless;

  /** Takes the client and the leadership over, and closes them in the end. */
  public Service(
      KubernetesClient client,
      PodTranslator pods,
      String installation,
      Leadership leadership,
      Metrics metrics,
      Consumer<Planner> plannerSetUp) {
    this.plannerSetUp = plannerSetUp;
    this.client = client;
    this.pods = pods;
    this.installation = installation;
    this.leadership = leadership;
    this.metrics = metrics;
    planning =
        new Planning(
            client, pods, installation, leadership.term(), metrics, quarantine, unwrittenUsage);
  }

  public void start() {
    LOG.infof("Reading the cluster at %s", client.getMasterUrl());
    metrics.leading(this::isLeading);
    metrics.keeping(() -> recordHealth().failingTopics(), () -> recordHealth().unreadableRecords());
    IntStream.range(0, planning.mirrors().size())
        .forEach(
            i ->
                metrics.watching(
                    planning.mirrors().get(i).kind(), () -> planning.mirrors().get(i).age()));
    planning.start(plannerSetUp);
    leadership.start();
    var unused =
        termChecks.scheduleWithFixedDelay(
            this::renewIfDue, 0, TERM_CHECK.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** The planner of the moment. Ask again for each use. */
  public PlannerLoop loop() {
    return planning.loop();
  }

  public KubernetesClient client() {
    return client;
  }

  public Admission admission() {
    return Admission.of(client, pods);
  }

  /** Where verbs are to be forwarded, if anywhere. */
  public Optional<URI> leaderElsewhere() {
    return leadership.leaderElsewhere();
  }

  /** Whether this replica's plan is the one that counts. */
  public boolean mayAct() {
    return planning.mayAct();
  }

  /** The pod that leads, if there is a Lease to say so. */
  public Optional<String> leader() {
    return leadership.leader();
  }

  /** Berth's resources whose spec is refused, other than Queues. */
  public List<InvalidObject> invalidObjects() {
    return planning.invalidObjects();
  }

  /** Ask again for each use. */
  public UsageSource usage() {
    return planning.usage();
  }

  public RecordHealth recordHealth() {
    return planning.recordHealth();
  }

  void flushRecords() {
    planning.flushRecords();
  }

  /** The watches of the moment. */
  public List<Mirror<?, ?>> mirrors() {
    return List.copyOf(planning.mirrors());
  }

  /** It stays ready through a change of term, since no other replica could answer any better. */
  boolean isReady() {
    return (wasReady || loop().isReady()) && leadership.isInformed() && isAlive();
  }

  synchronized boolean isAlive() {
    return loop().isAlive() && !hopeless;
  }

  /** The kinds that have yet to be read. */
  List<String> waitingFor() {
    List<String> kinds = new ArrayList<>(planning.unlistedKinds());
    if (!leadership.isInformed()) {
      kinds.add("leases");
    }
    return kinds;
  }

  /** The Lease goes last, so that the next leader's lists show all that this one wrote. */
  @Override
  public synchronized void close() {
    termChecks.shutdown();
    planning.finish();
    leadership.resign();
    planning.close();
    leadership.close();
    client.close();
  }

  private boolean isLeading() {
    Planning current = planning;
    return current.mayAct() && current.loop().isReady();
  }

  private synchronized void renewIfDue() {
    if (termChecks.isShutdown()) {
      return;
    }
    if (loop().isReady()) {
      wasReady = true;
      hopeless = false;
    }
    Authority term = leadership.term();
    if (!term.equals(planning.term())) {
      LOG.info(
          term.equals(Authority.NONE)
              ? "No longer leading, and standing by"
              : "Leading, once the cluster has been read again");
      quarantine = new Quarantine(InstantSource.system());
      renew(term);
    } else if (loop().hasFailed()) {
      recover(term);
    }
  }

  private void recover(Authority term) {
    if (failedAtNanos == null) {
      failedAtNanos = System.nanoTime();
      hopeless = quarantine.isHopeless();
    } else if (System.nanoTime() - failedAtNanos >= PAUSE_AFTER_FAULT.toNanos()) {
      LOG.info("Reading the cluster again after a fault");
      planning.finish();
      renew(term);
    }
  }

  private void renew(Authority term) {
    failedAtNanos = null;
    planning.close();
    planning = new Planning(client, pods, installation, term, metrics, quarantine, unwrittenUsage);
    planning.start(plannerSetUp);
  }
}
