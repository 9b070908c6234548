package dev.berth.kube.config;

import static java.util.Objects.requireNonNull;

import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import dev.berth.kube.watch.Mirror;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the planner in step with the custom resources. */
public final class Configuration {
  /** The resources and the figures of one moment, from which the statuses are written. */
  public static final class View {
    final List<Declared<QueueResource.Spec, QueueSpec>> queues;
    final List<WantedStatus> others;
    final List<QueueReport> reports;
    final Map<String, List<QueueReport>> partitions;

    View(
        Collection<Declared<QueueResource.Spec, QueueSpec>> queues,
        List<WantedStatus> others,
        List<QueueReport> reports,
        Map<String, List<QueueReport>> partitions) {
      this.queues = List.copyOf(queues);
      this.others = others;
      this.reports = reports;
      this.partitions = partitions;
    }
  }

  private static final String TOO_MANY =
      "the cluster has %d older Queues, which is the most that Berth takes"
          .formatted(QueueLimit.MOST);

  private final PlannerLoop loop;
  private final List<DeclaredObjects<?, ?>> others = new ArrayList<>();

  // Confined to the planner's thread, so that a status never speaks of a spec not yet planned with.
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> queues = new TreeMap<>();
  private final QueueLimit limit = new QueueLimit(QueueLimit.MOST);

  public Configuration(PlannerLoop loop) {
    this.loop = loop;
    others.add(new DeclaredObjects<>(new PartitionKind(), loop));
    others.add(new DeclaredObjects<>(new ReservationKind(), loop));
    others.add(new DeclaredObjects<>(new PolicyKind(), loop));
  }

  public List<Mirror<?, ?>> mirrors(KubernetesClient client) {
    List<Mirror<?, ?>> mirrors = new ArrayList<>();
    mirrors.add(mirror(client, QueueResource.class, Configuration::readQueue, new QueueListener()));
    others.forEach(objects -> mirrors.add(mirror(client, objects)));
    return mirrors;
  }

  /** To be called on the planner's thread. */
  public View view(Planner planner) {
    return new View(
        judgedQueues(),
        others.stream().flatMap(kind -> kind.statuses(planner).stream()).toList(),
        planner.queueReports(),
        planner.queueReportsByPartition());
  }

  /** Any thread may ask. The invalid Queues are with the planner, since their pods wait. */
  public List<InvalidObject> invalidObjects() {
    return others.stream().flatMap(DeclaredObjects::invalid).toList();
  }

  private List<Declared<QueueResource.Spec, QueueSpec>> judgedQueues() {
    return queues.values().stream()
        .map(queue -> limit.excludes(queue.name()) ? queue.refused(TOO_MANY) : queue)
        .toList();
  }

  private InvalidQueues invalidQueues() {
    return new InvalidQueues(
        judgedQueues().stream().flatMap(queue -> InvalidQueueSpecs.read(queue).stream()).toList());
  }

  static Declared<QueueResource.Spec, QueueSpec> readQueue(GenericKubernetesResource queue) {
    ObjectMeta metadata = queue.getMetadata();
    Instant createdAt = Instant.parse(metadata.getCreationTimestamp());
    return Declared.read(
        queue, QueueResource.Spec.class, spec -> Specs.queue(metadata.getName(), createdAt, spec));
  }

  private static void applyQueue(Planner planner, String name, @Nullable QueueSpec queue) {
    if (queue == null) {
      planner.removeQueue(name);
    } else {
      planner.putQueue(queue);
    }
  }

  private static <V> @Nullable V valueOf(@Nullable Declared<?, V> declared) {
    return declared == null ? null : declared.value();
  }

  private <S, V> Mirror<?, ?> mirror(KubernetesClient client, DeclaredObjects<S, V> objects) {
    return mirror(client, objects.kind().type(), objects.kind()::read, objects);
  }

  private <F> Mirror<?, ?> mirror(
      KubernetesClient client,
      Class<? extends HasMetadata> type,
      Function<GenericKubernetesResource, F> reading,
      Mirror.Listener<F> listener) {
    Mirror<?, ?> mirror =
        new Mirror<>(
            HasMetadata.getPlural(type),
            client.genericKubernetesResources(ResourceDefinitionContext.fromResourceType(type)),
            true,
            reading,
            listener);
    mirror.reportTo(loop);
    return mirror;
  }

  /** Judges on the watch's thread, and gives the planner all that follows between two passes. */
  private final class QueueListener
      implements Mirror.Listener<Declared<QueueResource.Spec, QueueSpec>> {
    private final DeclaredQueues declared = new DeclaredQueues();

    @Override
    public void changed(
        @Nullable Declared<QueueResource.Spec, QueueSpec> before,
        @Nullable Declared<QueueResource.Spec, QueueSpec> after) {
      declared.put(requireNonNull(after == null ? before : after).name(), after);
    }

    @Override
    public void whole() {
      var changes = declared.judge();
      if (!changes.isEmpty()) {
        loop.submit(planner -> apply(planner, changes));
      }
    }

    private void apply(
        Planner planner, Map<String, @Nullable Declared<QueueResource.Spec, QueueSpec>> changes) {
      // Most changes are Berth's own writes of a status, which must not cost a look at every Queue.
      boolean statusesOnly =
          changes.entrySet().stream()
              .allMatch(
                  it ->
                      it.getValue() != null
                          && it.getValue().saysTheSameAs(queues.get(it.getKey())));
      changes.forEach((name, queue) -> swap(planner, name, queue));
      if (!statusesOnly) {
        planner.setInvalidQueues(invalidQueues());
      }
    }

    private void swap(
        Planner planner, String name, @Nullable Declared<QueueResource.Spec, QueueSpec> queue) {
      QueueSpec earlier = valueOf(queue == null ? queues.remove(name) : queues.put(name, queue));
      if (!Objects.equals(earlier, valueOf(queue))) {
        limit.set(name, valueOf(queue), (changed, spec) -> applyQueue(planner, changed, spec));
      }
    }
  }
}
