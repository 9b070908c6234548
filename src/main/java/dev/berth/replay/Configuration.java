package dev.berth.replay;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.action.Outbox;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.Admission;
import dev.berth.kube.proposal.ProposalReader;
import dev.berth.kube.proposal.TreeCheck;
import dev.berth.kube.resources.Schemas;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a replay applies to the cluster. */
public record Configuration(
    String name,
    List<QueueSpec> queues,
    Policy policy,
    boolean heedsPriorities,
    List<String> notes) {
  private static final Policy NO_EVICTION =
      new Policy(
          Policy.DEFAULT.order(),
          Policy.DEFAULT.placement(),
          Policy.DEFAULT.gangTimeout(),
          Policy.Mode.DISABLED,
          Policy.DEFAULT.times(),
          Policy.DEFAULT.topology());

  /**
   * Queues and a policy, from a file or a directory. With no Queue in them, those of {@link
   * #byWork}.
   */
  public static Configuration read(Path path, Trace trace) {
    List<Manifest> manifests = ManifestReader.read(path);
    TreeCheck check = TreeCheck.ofWholeTree(manifests);
    if (!check.problems().isEmpty()) {
      throw new IllegalArgumentException(String.join("\n", check.problems()));
    }
    List<Manifest> ours =
        manifests.stream().filter(it -> it.apiVersion().startsWith(Schemas.GROUP)).toList();
    for (Manifest manifest : ours) {
      if (List.of("Partition", "Reservation").contains(manifest.kind())) {
        throw manifest.invalid("", "simulate replays Queues and the policy alone");
      }
    }
    Policy policy =
        ProposalReader.read(ours, "default", Admission.withoutCluster(), any -> {})
            .proposal()
            .policy();
    if (policy == null && check.inForce().isEmpty()) {
      throw new InvalidManifest(
          path.toString(), "has neither a Queue nor the SchedulingPolicy named default");
    }
    Configuration usual = byWork(trace);
    List<String> notes = new ArrayList<>(check.inForce().isEmpty() ? usual.notes : List.of());
    notes.addAll(check.notes());
    if (check.inForce().stream().anyMatch(it -> it.options().limits().maxRuntime() != null)) {
      notes.add("limits.maxRuntime is left out: each job runs for as long as the trace says.");
    }
    return new Configuration(
        String.valueOf(path.toAbsolutePath().normalize().getFileName())
            .replaceFirst("(?<=.)\\.(ya?ml|json)$", ""),
        check.inForce().isEmpty()
            ? usual.queues
            : check.inForce().stream().map(Configuration::withoutTimeLimit).toList(),
        requireNonNullElse(policy, Policy.DEFAULT),
        true,
        notes);
  }

  private static QueueSpec withoutTimeLimit(QueueSpec queue) {
    QueueOptions options = queue.options();
    return queue.with(options.with(options.limits().withMaxRuntime(null), options.users()));
  }

  /** A queue for each namespace, guaranteed its share of the trace's work. */
  public static Configuration byWork(Trace trace) {
    String resource = trace.resource();
    double all = Math.max(1, trace.work(resource, job -> true));
    List<QueueSpec> queues =
        trace.namespaces().stream()
            .map(
                namespace -> {
                  BigDecimal percent =
                      BigDecimal.valueOf(
                              100
                                  * trace.work(resource, job -> job.namespace().equals(namespace))
                                  / all)
                          .setScale(3, RoundingMode.DOWN);
                  return queue(
                      namespace,
                      List.of(namespace),
                      Map.of(resource, new Amount.Share(percent)),
                      Map.of());
                })
            .toList();
    return new Configuration(
        "berth",
        queues,
        Policy.DEFAULT,
        true,
        List.of(
            "The guarantees are constructed: each namespace has a queue, guaranteed its share of"
                + " the trace's work."));
  }

  /** Each leaf may use its guarantee and no more, and nothing is evicted. */
  static Configuration fixedQuotas(Guarantees guarantees, String resource) {
    List<QueueSpec> queues =
        guarantees.amounts().entrySet().stream()
            .map(
                queue -> {
                  Map<String, Amount> quota =
                      Map.of(resource, new Amount.Quantity(queue.getValue()));
                  return queue(
                      queue.getKey(), guarantees.namespacesOf(queue.getKey()), quota, quota);
                })
            .toList();
    // A quota holds no room for a large job. Holds would make this baseline look worse than it is.
    Policy policy = NO_EVICTION.with(new StarvationRule(NO_EVICTION.starvation().after(), 0));
    return new Configuration("fixed quotas", queues, policy, true, List.of());
  }

  /** One queue in order of age, and nothing is evicted. */
  static Configuration firstComeFirstServed() {
    return new Configuration("first come, first served", List.of(), NO_EVICTION, false, List.of());
  }

  private static QueueSpec queue(
      String name,
      List<String> namespaces,
      Map<String, Amount> guarantee,
      Map<String, Amount> max) {
    return new QueueSpec(
        name,
        Instant.EPOCH,
        namespaces,
        List.of(),
        guarantee,
        max,
        null,
        EvictionTimes.Overrides.NONE);
  }

  Planner plannerFor(Trace trace, Fleet fleet, InstantSource clock, Outbox outbox) {
    Planner planner = new Planner(clock, outbox);
    planner.setPolicy(policy);
    fleet.nodes().forEach(planner::putNode);
    trace
        .namespaces()
        .forEach(
            namespace ->
                planner.putNamespace(namespace, Map.of("kubernetes.io/metadata.name", namespace)));
    queues.forEach(planner::putQueue);
    planner.plan(() -> {});
    return planner;
  }
}
