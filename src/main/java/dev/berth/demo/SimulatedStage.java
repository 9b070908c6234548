package dev.berth.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.decision.Outcome;
import dev.berth.core.history.PastUsage;
import dev.berth.core.model.PodInfo;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.starts.Expectation;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.starts.StartForecast;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.proposal.Admission;
import dev.berth.kube.proposal.ProposalReader;
import dev.berth.kube.translate.Nodes;
import dev.berth.kube.usage.UsageKeeper;
import dev.berth.sandbox.FakeNode;
import dev.berth.web.api.PlannerSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** The story in a rehearsal, as what-if plays them: the real planner, and no control plane. */
public final class SimulatedStage implements Stage, PlannerSource {
  private static final int PATIENCE_SECONDS = 120;

  /** So that the story ends at about the present. */
  private final Instant start =
      Instant.now()
          .truncatedTo(ChronoUnit.SECONDS)
          .minus(Story.SKIPPED)
          .minusSeconds(PATIENCE_SECONDS);

  private final Rehearsal cluster = Rehearsal.ofEmptyCluster(start);
  private final UsageKeeper usage = UsageKeeper.inMemory(cluster::timestamp);

  public SimulatedStage() {
    cluster.planner().meter(usage::observe);
  }

  @Override
  public void addNodes(List<Node> nodes) {
    nodes.forEach(node -> cluster.planner().putNode(Nodes.translate(node)));
  }

  @Override
  public void addTeam(String name, int guaranteedGpus) {
    apply(Manifests.queue(name, guaranteedGpus));
  }

  @Override
  public void submit(Task task) {
    apply(Manifests.job(task));
  }

  private void apply(HasMetadata object) {
    Manifest manifest = new Manifest("demo", Map.of(), new ObjectMapper().valueToTree(object));
    cluster.apply(
        ProposalReader.read(List.of(manifest), "default", Admission.withoutCluster(), any -> {})
            .proposal());
  }

  @Override
  public void delete(Task task) {
    podsOf(task).forEach(pod -> cluster.delete(pod, Duration.ZERO));
  }

  @Override
  public Scene await(String what, Predicate<Scene> awaited) {
    for (int second = 0; second < PATIENCE_SECONDS; second++) {
      cluster.playFor(Duration.ofSeconds(1));
      Scene scene = new Scene(seats(), notes(Outcome.EVICTED), notes(Outcome.WAITING));
      if (awaited.test(scene)) {
        return scene;
      }
    }
    throw new IllegalStateException("the demo waited in vain for " + what);
  }

  @Override
  public synchronized <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return CompletableFuture.completedFuture(cluster.planner()).thenApply(query);
  }

  @Override
  public boolean skip(Duration time) {
    cluster.playFor(time);
    cluster.planner().setPastUsage(PastUsage.NONE.advancedTo(cluster.timestamp(), usage()));
    return true;
  }

  @Override
  public Optional<Start> expectedStart(Task task) {
    PlannerCopy copy = Copying.atOnce(cluster.planner(), Integer.MAX_VALUE).orElseThrow();
    ExpectedStarts starts = StartForecast.of(copy, () -> false);
    for (PodInfo pod : podsOf(task)) {
      Expectation expected = starts.of(pod.ref());
      if (expected != null && expected.start() != null) {
        return Optional.of(
            new Start(
                Duration.between(cluster.timestamp(), expected.start()),
                expected.sentence(party -> party.namespace() + "/" + party.name())));
      }
    }
    return Optional.empty();
  }

  @Override
  public SortedMap<String, Hours> gpuHours() {
    UsageQuery query =
        new UsageQuery(
            new Span(start, cluster.timestamp()),
            UsageQuery.By.QUEUE,
            key -> key.resource().equals(FakeNode.GPU));
    SortedMap<String, Hours> queues = new TreeMap<>();
    usage().report(query).rows().forEach(row -> queues.put(row.name(), row.hours()));
    return queues;
  }

  @Override
  public UsageSource usage() {
    return usage.source();
  }

  private List<PodInfo> podsOf(Task task) {
    return cluster.pods().stream()
        .filter(pod -> task.name().equals(pod.labels().get(Manifests.APP)))
        .toList();
  }

  String firstVictim() {
    return notes(Outcome.EVICTED).get(0).pod();
  }

  private List<Seat> seats() {
    return cluster.pods().stream()
        .filter(pod -> pod.status().deletionDeadline() == null)
        .map(
            pod ->
                new Seat(
                    Objects.toString(pod.labels().get(Manifests.APP)),
                    pod.status().node(),
                    (int) pod.spec().requests().get(FakeNode.GPU)))
        .toList();
  }

  private List<Note> notes(Outcome outcome) {
    return cluster.planner().decisions().since(0).stream()
        .filter(decision -> decision.outcome() == outcome)
        .map(decision -> new Note(decision.pod().name(), decision.message()))
        .toList();
  }
}
