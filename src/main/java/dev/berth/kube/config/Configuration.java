package dev.berth.kube.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.QueueSpec;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.watch.Mirror;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the planner's queues and policy in step with the custom resources. */
public final class Configuration {
  /** The resources and the figures of one moment, from which the statuses are written. */
  public static final class View {
    final List<Declared<QueueResource.Spec, QueueSpec>> queues;
    final List<Declared<PolicyResource.Spec, Policy>> policies;
    final List<QueueReport> reports;

    View(
        Collection<Declared<QueueResource.Spec, QueueSpec>> queues,
        Collection<Declared<PolicyResource.Spec, Policy>> policies,
        List<QueueReport> reports) {
      this.queues = List.copyOf(queues);
      this.policies = List.copyOf(policies);
      this.reports = reports;
    }
  }

  private static final String TOO_MANY =
      "the cluster has %d older Queues, which is the most that Berth takes"
          .formatted(QueueLimit.MOST);

  private final PlannerLoop loop;

  // Confined to the planner's thread, so that a status never speaks of a spec not yet planned with.
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> queues = new TreeMap<>();
  private final Map<String, Declared<PolicyResource.Spec, Policy>> policies = new TreeMap<>();
  private final QueueLimit limit = new QueueLimit(QueueLimit.MOST);

  public Configuration(PlannerLoop loop) {
    this.loop = loop;
  }

  public List<Mirror<?, ?>> mirrors(KubernetesClient client) {
    return List.of(
        mirror(client, QueueResource.class, Configuration::readQueue, new QueueListener()),
        mirror(client, PolicyResource.class, Configuration::readPolicy, this::policyChanged));
  }

  /** To be called on the planner's thread. */
  public View view(Planner planner) {
    List<Declared<QueueResource.Spec, QueueSpec>> judged =
        queues.values().stream()
            .map(queue -> limit.excludes(queue.name()) ? queue.refused(TOO_MANY) : queue)
            .toList();
    return new View(judged, policies.values(), planner.queueReports());
  }

  static Declared<QueueResource.Spec, QueueSpec> readQueue(GenericKubernetesResource queue) {
    ObjectMeta metadata = queue.getMetadata();
    Instant createdAt = Instant.parse(metadata.getCreationTimestamp());
    return Declared.read(
        queue, QueueResource.Spec.class, spec -> Specs.queue(metadata.getName(), createdAt, spec));
  }

  static Declared<PolicyResource.Spec, Policy> readPolicy(GenericKubernetesResource policy) {
    return Declared.read(policy, PolicyResource.Spec.class, Specs::policy);
  }

  private static void applyQueue(Planner planner, String name, @Nullable QueueSpec queue) {
    if (queue == null) {
      planner.removeQueue(name);
    } else {
      planner.putQueue(queue);
    }
  }

  private void policyChanged(
      @Nullable Declared<PolicyResource.Spec, Policy> before,
      @Nullable Declared<PolicyResource.Spec, Policy> after) {
    String name = requireNonNull(after == null ? before : after).name();
    loop.submit(
        planner -> {
          Policy earlier = valueOf(policies.get(name));
          Policy policy =
              valueOf(
                  policies.compute(
                      name, (unused, old) -> after == null ? null : after.following(old)));
          if (name.equals(PolicyResource.NAME) && !Objects.equals(policy, earlier)) {
            planner.setPolicy(requireNonNullElse(policy, Policy.DEFAULT));
          }
        });
  }

  private static <V> @Nullable V valueOf(@Nullable Declared<?, V> declared) {
    return declared == null ? null : declared.value();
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
        loop.submit(planner -> changes.forEach((name, queue) -> swap(planner, name, queue)));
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
