package dev.berth.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.decision.Outcome;
import dev.berth.core.plan.Planner;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.proposal.Admission;
import dev.berth.kube.proposal.ProposalReader;
import dev.berth.kube.translate.Nodes;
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
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** The story in a rehearsal, as what-if plays them: the real planner, and no control plane. */
public final class SimulatedStage implements Stage, PlannerSource {
  private static final int PATIENCE_SECONDS = 120;

  private final Rehearsal cluster =
      Rehearsal.ofEmptyCluster(
          Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(PATIENCE_SECONDS));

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
    List.copyOf(cluster.pods()).stream()
        .filter(pod -> task.name().equals(pod.labels().get(Manifests.APP)))
        .forEach(pod -> cluster.delete(pod, Duration.ZERO));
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
