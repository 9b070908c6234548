package dev.berth.bench;

import dev.berth.sandbox.Component;
import dev.berth.sandbox.Polling;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A sandbox with its nodes, and what it takes to play rounds there. */
final class Site implements AutoCloseable {
  /** Java takes some thousands of pods to compile Berth's code. */
  private static final int WARM_UP_PODS = 2_500;

  private final Settings settings;
  private final Consumer<String> progress;
  private final Sandbox sandbox;
  final Writer writer;
  final Rig rig;
  final Rounds rounds;
  private List<Node> nodes = List.of();

  private Site(Sandbox sandbox, Settings settings, Consumer<String> progress) {
    this.sandbox = sandbox;
    this.settings = settings;
    this.progress = progress;
    rig = new Rig(sandbox, settings.bare());
    writer = new Writer(sandbox.client());
    rounds = new Rounds(rig, writer, sandbox.client(), settings.bare());
  }

  /** Returns once Berth is warmed up. */
  static Site start(
      Programs programs, Settings settings, boolean interleaved, Consumer<String> progress) {
    progress.accept("Starting a control plane, Berth and two schedulers on loopback");
    Sandbox sandbox = Sandbox.start(programs);
    Runnable undo = sandbox::close;
    try {
      Site site = new Site(sandbox, settings, progress);
      undo = site::close;
      site.writer.each(
          List.of(Bench.OTHERS, Neighbours.NAMESPACE),
          name ->
              site.writer.create("api/v1/namespaces", Map.of("metadata", Map.of("name", name))));
      site.createNodes(interleaved);
      site.warmUp();
      return site;
    } catch (RuntimeException e) {
      undo.run();
      throw e;
    }
  }

  boolean hasDevices() {
    return sandbox.hasDevices();
  }

  List<Node> nodes() {
    return nodes;
  }

  void createNodes(boolean interleaved) {
    progress.accept("Creating %d nodes".formatted(settings.nodes()));
    writer.each(nodes, node -> writer.delete("api/v1/nodes/" + node.getMetadata().getName()));
    nodes = Racks.nodes(settings, interleaved);
    writer.each(nodes, node -> writer.create("api/v1/nodes", node));
  }

  private void warmUp() {
    play("Warm-up", Contender.STOCK, 1 + settings.jobs() / 5, Churn::none);
    // A run with few jobs is for trying the benchmark out.
    int warmUps =
        Math.min(settings.jobs() / 2, 1 + WARM_UP_PODS / (settings.jobs() * Settings.JOB_SIZE));
    for (int round = 0; round < warmUps; round++) {
      play(
          "Warm-up",
          round % 2 == 0 ? Contender.GANGS : Contender.BERTH,
          settings.jobs(),
          Churn::none);
    }
  }

  Round play(String stage, Contender contender, int jobs, Supplier<Churn> beside) {
    return play(stage, contender, jobs, beside, UnaryOperator.identity());
  }

  /** {@code shape} changes the pods of the burst. */
  Round play(
      String stage,
      Contender contender,
      int jobs,
      Supplier<Churn> beside,
      UnaryOperator<Pod> shape) {
    Round round = rounds.play(contender, jobs, beside, shape);
    progress.accept(
        "%s, %s: %d pods a second"
            .formatted(stage, contender.title(), Math.round(round.podsPerSecond())));
    return round;
  }

  /** Keeps its programs from using the machine meanwhile. */
  <T> T pausedFor(Supplier<T> work) {
    List<Component> running = sandbox.components().stream().filter(Component::isRunning).toList();
    running.forEach(Component::pause);
    try {
      return work.get();
    } finally {
      running.forEach(Component::resume);
    }
  }

  /** Returns once Berth has it. */
  void createQueue(String namespace, Map<String, Object> terms) {
    Map<String, Object> spec = new HashMap<>(terms);
    spec.put("namespaces", List.of(namespace));
    Map<String, Object> queue =
        Map.of(
            "apiVersion",
            "berth.dev/v1alpha1",
            "kind",
            "Queue",
            "metadata",
            Map.of("name", "of-" + namespace),
            "spec",
            spec);
    writer.each(List.of(queue), it -> writer.create("apis/berth.dev/v1alpha1/queues", it));
    Resource<GenericKubernetesResource> stored =
        sandbox
            .client()
            .genericKubernetesResources("berth.dev/v1alpha1", "Queue")
            .withName("of-" + namespace);
    if (!Polling.until(() -> stored.get().getAdditionalProperties().containsKey("status"))) {
      throw new SandboxException("Berth gave no status to the Queue of namespace " + namespace);
    }
  }

  /** Removes the namespace's Jobs, pods and Queue. */
  void leave(String namespace) {
    writer.empty(namespace);
    writer.each(List.of(namespace), it -> writer.delete("apis/berth.dev/v1alpha1/queues/of-" + it));
  }

  @Override
  public void close() {
    try (sandbox;
        writer) {
      rounds.close();
    }
  }
}
